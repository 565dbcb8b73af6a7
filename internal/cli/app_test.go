package cli_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"guard.example/guard/internal/action"
	"guard.example/guard/internal/cli"
)

// greet is a toy request, and its own report.
type greet struct {
	Word  string
	Names []string
	Loud  bool
}

func (g *greet) Params() []action.Param {
	return []action.Param{
		{Name: "word", Positional: true, String: &g.Word},
		{Name: "names", Positional: true, Strings: &g.Names, Complete: func(_ context.Context, args []string) []string { return args }},
		{Name: "loud", Bool: &g.Loud},
	}
}

func (g *greet) Report(context.Context) (action.Report, error) {
	if g.Word == "bye" {
		return g, action.Refused.Fail("too soon\n\x1b[2J")
	}
	return g, nil
}

func (g *greet) Describe(page *action.Page) {
	page.Table([]string{"WORD", "NAMES"}, [][]action.Cell{{action.Good.Text(g.Word), action.Abbreviated("…", strings.Join(g.Names, " "))}})
}

func TestACommandLineBecomesARequestAndAResultBecomesText(t *testing.T) {
	program := action.Program{Name: "toy", Commands: []action.Command{
		{Name: "greet", Danger: action.Safe, New: func(*action.Call) action.Request { return &greet{} }},
		{Name: "say hello", Danger: action.Safe, New: func(*action.Call) action.Request { return &greet{} }},
	}, Groups: map[string]string{"say": "Say things"}}
	for _, c := range []struct{ line, stdout, stderr, status string }{
		{"greet hi ann --loud bob --json", `{"ok":true,"version":1,"Word":"hi","Names":["ann","bob"],"Loud":true}` + "\n", "", "0"},
		{"greet --json", `{"ok":true,"version":1,"Word":"","Names":null,"Loud":false}` + "\n", "", "0"},
		{"greet hi ann bob", "hi\tann bob\n", "", "0"},
		{"say hello hi ann", "hi\tann\n", "", "0"},
		{"say", "", "toy: say needs a command; see toy say --help\n", "2"},
		{"say nothing", "", "toy: unknown command \"nothing\" for \"toy say\"; see toy say --help\n", "2"},
		{"greet bye ann", "bye\tann\n", "toy: too soon\ntoy: \\x1b[2J\n", "1"},
		{"greet --dry-run", "", "toy: unknown flag: --dry-run; see toy greet --help\n", "2"},
		{"__complete greet hi ann b", "hi\nann\n:4\n", "Completion ended with directive: ShellCompDirectiveNoFileComp\n", "0"},
	} {
		var stdout, stderr strings.Builder
		app := cli.App{Program: program, Console: cli.Console{Out: &stdout, Err: &stderr, Colour: true}}
		status := app.Run(t.Context(), strings.Fields(c.line))
		if stdout.String() != c.stdout || stderr.String() != c.stderr || fmt.Sprint(status) != c.status {
			t.Errorf("toy %s: exit status %d\n%q\n%q", c.line, status, &stdout, &stderr)
		}
	}
}
