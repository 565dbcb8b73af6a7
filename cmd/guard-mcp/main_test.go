package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"guard.example/guard/testrepos"
)

func TestMain(m *testing.M) { testrepos.Main(m) }

// newClone returns a guarded clone in which the branch done is contained, and t is not.
func newClone(t *testing.T) *testrepos.Repo {
	t.Helper()
	testrepos.AnyGit(t)
	t.Parallel()
	testrepos.NeedMCP(t)
	dev := testrepos.New(t).Init("dev")
	dev.Sh("unmerged; git branch done; guard install")
	return dev
}

type client struct {
	*sdk.ClientSession
	t *testing.T
}

func connect(t *testing.T, dev *testrepos.Repo) client {
	t.Helper()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.CommandTransport{Command: dev.Command("guard", "mcp")}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := session.Close(); err != nil {
			t.Errorf("at the end of its input the server ended with: %v", err)
		}
	})
	return client{session, t}
}

// call returns a tool's text, after checking whether it has failed.
func (c client) call(tool, arguments string, fails bool) string {
	c.t.Helper()
	result, err := c.CallTool(c.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		c.t.Errorf("%s %s: %v", tool, arguments, err)
		return ""
	}
	text := result.Content[0].(*sdk.TextContent).Text
	if result.IsError != fails {
		c.t.Errorf("%s %s: isError is %t: %s", tool, arguments, result.IsError, text)
	}
	var object any
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber() // As the SDK does.
	if decoder.Decode(&object) == nil && !reflect.DeepEqual(object, result.StructuredContent) {
		c.t.Errorf("%s %s: the structured output is %v, and the text %s", tool, arguments, result.StructuredContent, text)
	}
	return text
}

func TestToolsAreTheManifestsCommands(t *testing.T) {
	dev := newClone(t)
	var manifest struct {
		Commands []struct {
			Name   string
			Danger string `json:"danger_level"`
			Flags  []struct{ Name string }
		}
	}
	if err := json.Unmarshal([]byte(dev.Guard("manifest")), &manifest); err != nil {
		t.Fatal(err)
	}
	list, err := connect(t, dev).ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range manifest.Commands {
		i := slices.IndexFunc(list.Tools, func(tool *sdk.Tool) bool { return tool.Name == strings.ReplaceAll(c.Name, " ", "_") })
		if withheld := slices.Contains([]string{"install", "uninstall", "mcp", "manifest"}, c.Name); withheld != (i < 0) {
			t.Errorf("%s is offered: %t", c.Name, i >= 0)
		}
		if i < 0 {
			continue
		}
		hints := list.Tools[i].Annotations
		if hints.Title == "" || hints.OpenWorldHint == nil || hints.ReadOnlyHint != (c.Danger == "safe") || *hints.DestructiveHint != (c.Danger == "destructive") {
			t.Errorf("%s is %s, and has the annotations %+v", c.Name, c.Danger, hints)
		}
		arguments := list.Tools[i].InputSchema.(map[string]any)["properties"]
		if described := fmt.Sprint(arguments); strings.Contains(described, "--forge") || strings.Contains(described, "--server") {
			t.Errorf("%s describes what it does not offer: %s", c.Name, described)
		}
		for _, flag := range c.Flags {
			_, offered := arguments.(map[string]any)[strings.ReplaceAll(flag.Name, "-", "_")]
			if offered == slices.Contains([]string{"forge", "server", "json", "junit"}, flag.Name) {
				t.Errorf("%s --%s is offered: %t", c.Name, flag.Name, offered)
			}
		}
	}
}

func TestToolsAnswerAsTheTerminalDoes(t *testing.T) {
	dev := newClone(t)
	c, before := connect(t, dev), dev.Refs()
	for _, same := range [][3]string{
		{"check", `{}`, ""},
		{"check", `{"refs":["done","main"]}`, "done main"},
		{"check", `{"refs":["--help"]}`, "-- --help"},
		{"prune", `{"dry_run":true}`, "--dry-run"},
		{"prune", `{"confirm_destructive":false,"patterns":[]}`, ""},
		{"log", `{"limit":1}`, "--limit 1"},
		{"log", `{"limit":"1"}`, "--limit 1"},
		{"restore", `{"ref":"never"}`, "never"},
		{"verify", `{"global":false,"dir":[]}`, ""},
	} {
		want := dev.Try("guard", append([]string{same[0], "--json"}, strings.Fields(same[2])...)...)
		if got := c.call(same[0], same[1], want.Status != 0); got != strings.TrimSpace(want.Stdout) {
			t.Errorf("%s %s answers\n%s\nand the terminal\n%s", same[0], same[1], got, want.Stdout)
		}
	}
	for _, bad := range [][3]string{
		{"prune", `{"confirm_destructive":true,"force":true}`, "force"},
		{"prune", `{"confirm_destructive":"true"}`, "confirm_destructive"},
		{"prune", `{"confirm_destructive":true,"patterns":"done"}`, "patterns"},
		{"drop", `{"confirm_destructive":true,"patterns":["t"],"remote":""}`, "--remote is empty"},
		{"log", `{"limit":-1}`, "not a number of records"},
		{"log", `{"forge":"app.ini"}`, "forge"},
		{"restore", `{}`, "ref"},
	} {
		if said := c.call(bad[0], bad[1], true); !strings.Contains(said, bad[2]) {
			t.Errorf("%s %s does not name its mistake: %s", bad[0], bad[1], said)
		}
	}
	if dev.Refs() != before {
		t.Fatalf("without consent the refs have become:\n%s", dev.Refs())
	}
	c.call("prune", `{"confirm_destructive":true}`, false)
	if dev.Tip("done") != "" || dev.Tip("t") == "" {
		t.Errorf("after prune the refs are:\n%s", dev.Refs())
	}
}

func TestParallelCallsShareNoArguments(t *testing.T) {
	dev := newClone(t)
	c, tip := connect(t, dev), dev.Tip("done")
	c.call("prune", `{"confirm_destructive":true}`, false)
	const n = 6
	var calls sync.WaitGroup
	for i := range n {
		calls.Go(func() { c.call("restore", fmt.Sprintf(`{"ref":"done","as":"b%d","dry_run":%t}`, i, i%2 == 1), false) })
	}
	calls.Wait()
	for i := range n {
		if restored := dev.Tip(fmt.Sprint("b", i)) == tip; restored != (i%2 == 0) {
			t.Errorf("b%d was restored: %t", i, restored)
		}
	}
}

const opening = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
`

func TestEndOfInput(t *testing.T) {
	dev := newClone(t)
	piped := dev.Feed(opening+`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"archives"}}`+"\n", "guard", "mcp")
	if piped.Status != 0 || piped.Stderr != "" || !strings.Contains(piped.Stdout, `"structuredContent":{"ok":true`) {
		t.Errorf("a call that is piped in gets %+v", piped)
	}
	if junk := dev.Feed(opening+"junk\n", "guard", "mcp"); junk.Status != 3 || !strings.Contains(junk.Stderr, "invalid character") {
		t.Errorf("a line that is not JSON gets %+v", junk)
	}
}

func TestGuardFindsTheServerAndDoesNotLinkIt(t *testing.T) {
	dev := newClone(t)
	alone := dev.Path("guard")
	dev.Exits(0, "cp", filepath.Join(testrepos.Binaries(), "guard"), alone)
	dev.Exits(0, alone, "mcp")
	if said := dev.With("PATH=/nowhere").Exits(3, alone, "mcp").Stderr; !strings.Contains(said, "guard-mcp, which is neither in "+dev.Dir) {
		t.Errorf("without its server, guard says: %s", said)
	}
	source := testrepos.Repo{T: t, Dir: testrepos.Checkout(), Env: os.Environ()}
	for linked := range strings.Lines(source.Exits(0, "go", "list", "-deps", "./cmd/guard", "./cmd/guard-receive").Stdout) {
		if linked == "net/http\n" || strings.Contains(linked, "modelcontextprotocol") {
			t.Errorf("every hook pays for %s", linked)
		}
	}
}
