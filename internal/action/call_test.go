package action_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"guard.example/guard/internal/action"
)

// eat is a toy request. It notes what happens to it in its face.
type eat struct {
	call        *action.Call
	face        *face
	fruit, from string
	all         bool
}

func (e *eat) Params() []action.Param {
	return []action.Param{
		{Name: "fruit", Positional: true, Required: true, String: &e.fruit},
		{Name: "from", ChoosesTarget: true, String: &e.from, Help: "take it from `PLACE`"},
		{Name: "all", ChoosesTarget: true, Bool: &e.all},
	}
}

func (e *eat) Plan(context.Context) (action.Plan, error) {
	e.call.Cleanup(func() { e.face.events += "cleaned" })
	plan := action.Plan{
		Effect: action.Effect{Would: "would_eat", Did: "ate"}, Target: "bowl", Operator: "ann", Scope: meal{e.fruit}, Question: "Eat?",
		Apply: func(context.Context) (action.Report, error) {
			e.face.events += "applied "
			return meal{strings.TrimPrefix(e.fruit, "air")}, nil
		},
	}
	switch e.fruit {
	case "nothing":
		plan.Question = ""
	case "messy":
		plan.WorkTree = []string{"table"}
	case "stone":
		return plan, errors.New("too hard")
	}
	return plan, nil
}

type meal struct {
	Fruit string `json:"fruit,omitempty"`
}

func (m meal) Describe(page *action.Page) { page.Line(action.Plain.Text(m.Fruit)) }

// face gives its answer to any question. With no answer, nobody can be asked.
type face struct{ answer, events string }

func (*face) Progress(string) (func(int, int), func()) { return func(int, int) {}, func() {} }
func (*face) Announce(string)                          {}

func (f *face) CanAsk() bool { return f.answer != "" }

func (f *face) Ask(ctx context.Context, _ action.Page, _ string) (bool, error) {
	f.events += "asked "
	return f.answer == "yes", ctx.Err()
}

var toys = action.Program{Name: "toy", Classify: func(error) action.Code { return action.Busy }}

func eatCommand(danger action.Danger) action.Command {
	return action.Command{
		Name: "eat", Synopsis: "FRUIT", Danger: danger, WritesWorkTree: true,
		New: func(c *action.Call) action.Request { return &eat{call: c, face: c.Face.(*face)} },
	}
}

// run fills in a call by name, as a face without a command line would.
func run(ctx context.Context, t *testing.T, command action.Command, f *face, arguments string) action.Result {
	t.Helper()
	var values map[string]json.RawMessage
	err := json.Unmarshal([]byte("{"+arguments+"}"), &values)
	call := toys.NewCall(command, f)
	for _, p := range call.Params {
		value, given := values[p.Name]
		if call.Given[p.Name] = given; given && p.Bool != nil {
			err = errors.Join(err, json.Unmarshal(value, p.Bool))
		} else if given {
			err = errors.Join(err, json.Unmarshal(value, p.String))
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return call.Run(ctx)
}

func TestNothingIsAppliedWithoutConsent(t *testing.T) {
	destructive, mutating := eatCommand(action.Destructive), eatCommand(action.Mutating)
	// The rows share their commands, so they also show that no consent or dry run outlives its call.
	for _, c := range []struct {
		command                   action.Command
		arguments, answer, events string
		code                      action.Code
	}{
		{destructive, `"fruit":"fig","confirm-destructive":true`, "no", "applied cleaned", ""},
		{destructive, `"fruit":"fig"`, "", "cleaned", action.ConfirmationRequired},
		{destructive, `"fruit":"fig","dry-run":true,"confirm-destructive":true`, "yes", "cleaned", ""},
		{destructive, `"fruit":"fig"`, "yes", "asked applied cleaned", ""},
		{destructive, `"fruit":"fig"`, "no", "asked cleaned", action.Declined},
		{destructive, `"fruit":"nothing"`, "", "applied cleaned", ""},
		{mutating, `"fruit":"fig"`, "", "applied cleaned", ""},
		{mutating, `"fruit":"messy"`, "", "cleaned", action.ConfirmationRequired},
		{mutating, `"fruit":"messy"`, "no", "asked cleaned", action.Declined},
		{mutating, `"fruit":"stone"`, "", "cleaned", action.Busy},
		{mutating, ``, "", "", action.Usage},
		{mutating, `"fruit":"fig","from":""`, "", "", action.Usage},
		{mutating, `"fruit":"fig","from":"tree","all":true`, "", "", action.Usage},
	} {
		f := &face{answer: c.answer}
		var code action.Code
		if failure := run(t.Context(), t, c.command, f, c.arguments).Failure; failure != nil {
			code = failure.Code
		}
		if f.events != c.events || code != c.code {
			t.Errorf("%s with %s, answer %q: got %q and %q, want %q and %q", c.command.Danger, c.arguments, c.answer, f.events, code, c.events, c.code)
		}
	}
}

func TestAYesAfterCtrlCIsNoConsent(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	f := &face{answer: "yes"}
	if result := run(ctx, t, eatCommand(action.Destructive), f, `"fruit":"fig"`); result.Failure.Code != action.Interrupted || f.events != "asked cleaned" {
		t.Errorf("%+v after %q", result.Failure, f.events)
	}
}

func TestJSONIsOneObject(t *testing.T) {
	const audit = `"audit":{"timestamp":"","operator":"ann","target":"bowl","reversible":false}`
	timestamp := regexp.MustCompile(`\d{4}-[^"]*`)
	for arguments, want := range map[string]string{
		`"fruit":"<}\n{}>"`:            `{"ok":true,"version":1,"effect":"ate",` + audit + `,"fruit":"<}\n{}>"}`,
		`"fruit":"air"`:                `{"ok":true,"version":1,"effect":"ate",` + audit + `}`,
		`"fruit":"fig","dry-run":true`: `{"ok":true,"version":1,"effect":"would_eat","would_affect":{"fruit":"fig"}}`,
		`"fruit":"stone"`:              `{"ok":false,"version":1,"error":{"code":"busy","message":"too hard"}}`,
	} {
		object, err := run(t.Context(), t, eatCommand(action.Mutating), &face{}, arguments).JSON()
		if got := timestamp.ReplaceAllString(string(object), ""); got != want+"\n" || err != nil {
			t.Errorf("got  %swant %s\n%v", got, want, err)
		}
	}
}

func TestAPageHoldsNoControlCharacter(t *testing.T) {
	page := run(t.Context(), t, eatCommand(action.Mutating), &face{}, `"fruit":"\u001b[2J","dry-run":true`).Page()
	if len(page) != 2 || page[0].Line[0].Text != `\x1b[2J` || page[1].Line[0].Style != action.Dim {
		t.Errorf("%+v", page)
	}
}

func TestTheManifestComesFromTheDeclarations(t *testing.T) {
	program := toys
	program.Commands = []action.Command{eatCommand(action.Destructive)}
	object, err := program.NewCall(program.WithManifest()[1], &face{}).Run(t.Context()).JSON()
	var manifest struct {
		Commands []struct {
			Usage  string
			Danger string `json:"danger_level"`
			Asks   bool   `json:"requires_confirmation"`
			Flags  []struct{ Name, Type string }
		}
	}
	const want = "[{eat FRUIT destructive true [{all bool} {confirm-destructive bool} {dry-run bool} {from string} {json bool}]} {manifest safe false [{json bool}]}]"
	if err = errors.Join(err, json.Unmarshal(object, &manifest)); err != nil || fmt.Sprint(manifest.Commands) != want {
		t.Errorf("%s%v", object, err)
	}
}
