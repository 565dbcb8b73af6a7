package mcp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"guard.example/guard/internal/action"
)

// tool is a command as an agent sees it.
type tool struct {
	program action.Program
	command action.Command
}

// identifier turns the name of a command or a flag into one that every harness accepts.
var identifier = strings.NewReplacer(" ", "_", "-", "_").Replace

func offered(call *action.Call) []action.Param {
	return slices.DeleteFunc(slices.Clone(call.Params), func(p action.Param) bool { return p.TerminalOnly })
}

func (t tool) describe() *sdk.Tool {
	c := t.command
	input := &jsonschema.Schema{
		Type: "object", Properties: map[string]*jsonschema.Schema{},
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}}, // No such value exists.
	}
	for _, p := range offered(t.program.NewCall(c, nobody{})) {
		input.Properties[identifier(p.Name)] = t.schema(p)
		if p.Required {
			input.Required = append(input.Required, identifier(p.Name))
		}
	}
	return &sdk.Tool{
		Name: identifier(c.Name), Description: strings.TrimSpace(c.Short + ".\n\n" + c.Long), InputSchema: input,
		Annotations: &sdk.ToolAnnotations{
			Title:           c.Short,
			ReadOnlyHint:    c.Danger == action.Safe,
			IdempotentHint:  c.Danger == action.Safe, // Any other command plans anew from what it finds.
			DestructiveHint: new(c.Danger == action.Destructive),
			OpenWorldHint:   new(c.UsesRemotes),
		},
	}
}

func (t tool) schema(p action.Param) *jsonschema.Schema {
	// A positional argument has no help but its place in the usage line.
	description := cmp.Or(strings.ReplaceAll(p.Help, "`", ""), "as in: "+t.program.Name+" "+t.usage())
	switch {
	case p.Bool != nil:
		return &jsonschema.Schema{Type: "boolean", Description: description}
	case p.Strings != nil:
		return &jsonschema.Schema{Type: "array", Items: &jsonschema.Schema{Type: "string"}, Description: description}
	case p.Numeric:
		return &jsonschema.Schema{Types: []string{"integer", "string"}, Description: description}
	}
	return &jsonschema.Schema{Type: "string", Description: description}
}

// usage returns the usage line without the choices that are not offered.
func (t tool) usage() string {
	usage := t.command.Usage()
	for _, p := range t.program.NewCall(t.command, nobody{}).Params {
		if p.TerminalOnly {
			usage = regexp.MustCompile(` \| --`+p.Name+` \w+`).ReplaceAllString(usage, "")
		}
	}
	return usage
}

// call runs the command on arguments that the SDK has checked against the schema.
func (t tool) call(ctx context.Context, _ *sdk.CallToolRequest, arguments map[string]json.RawMessage) (*sdk.CallToolResult, any, error) {
	call := t.program.NewCall(t.command, nobody{})
	for _, p := range offered(call) {
		if value, present := arguments[identifier(p.Name)]; present {
			var err error
			if call.Given[p.Name], err = set(p, value); err != nil {
				return nil, nil, fmt.Errorf("%s: %w", identifier(p.Name), err)
			}
		}
	}
	result := call.Run(ctx)
	object, err := result.JSON()
	object = bytes.TrimSpace(object)
	// Returned as the typed output, the object would be dropped from a failure, which often holds the plan.
	return &sdk.CallToolResult{
		IsError: result.Failure != nil, StructuredContent: json.RawMessage(object),
		Content: []sdk.Content{&sdk.TextContent{Text: string(object)}},
	}, nil, err
}

// set stores a value. False and an empty list are how a model leaves an argument out, so they do not count as given.
func set(p action.Param, value json.RawMessage) (given bool, err error) {
	switch {
	case p.Bool != nil:
		err = json.Unmarshal(value, p.Bool)
		return *p.Bool, err
	case p.Strings != nil:
		err = json.Unmarshal(value, p.Strings)
		return len(*p.Strings) > 0, err
	case p.Numeric && !bytes.HasPrefix(value, []byte(`"`)):
		*p.String = string(value)
		return true, nil
	}
	return true, json.Unmarshal(value, p.String)
}
