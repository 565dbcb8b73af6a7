package command_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"guard.example/guard/internal/action"
	"guard.example/guard/internal/command"
)

func TestNoArgumentMayBeEmpty(t *testing.T) {
	t.Parallel()
	program := command.Process{}.Program()
	for _, c := range program.Commands {
		for i := range program.NewCall(c, nil).Params {
			call := program.NewCall(c, nil)
			for j, p := range call.Params {
				value := "x"
				if j == i {
					value = ""
				}
				call.Given[p.Name] = j == i || p.Required
				if p.String != nil {
					*p.String = value
				} else if p.Strings != nil {
					*p.Strings = []string{"x", value}
				}
			}
			if c.Name == "restore" && call.Params[i].Name == "as" {
				continue // Scripts written for the first release pass an empty name for the ref's own.
			}
			if err := call.Validate(); call.Params[i].Bool == nil && (err == nil || !strings.HasSuffix(err.Error(), " is empty")) {
				t.Errorf("%s with an empty %s: %v", c.Name, call.Params[i].Name, err)
			}
		}
	}
}

func TestEveryCommandDeclaresItsDangerAndOffersNoWayRound(t *testing.T) {
	t.Parallel()
	wayRound := regexp.MustCompile(`force|skip|allow|no-verify|ignore|override|unsafe|yes`)
	program := command.Process{}.Program()
	if len(program.WithManifest()) < 9 {
		t.Fatalf("only %d commands", len(program.WithManifest()))
	}
	for _, c := range program.WithManifest() {
		call, has := program.NewCall(c, nil), map[string]bool{}
		for _, p := range call.Params {
			if wayRound.MatchString(p.Name) || has[p.Name] {
				t.Errorf("%s offers a way round, or one name twice: %s", c.Name, p.Name)
			}
			has[p.Name] = true
		}
		_, looks := c.New(call).(action.Reporter)
		_, plans := c.New(call).(action.Planner)
		switch safe := c.Danger == action.Safe; {
		case !slices.Contains([]action.Danger{action.Safe, action.Mutating, action.Destructive}, c.Danger) || looks != safe || plans == safe:
			t.Errorf("%s has the danger level %q; it looks: %t; it plans: %t", c.Name, c.Danger, looks, plans)
		case !has["json"] || has["dry-run"] == safe || c.Danger == action.Destructive && !has["confirm-destructive"]:
			t.Errorf("%s lacks a flag of its level", c.Name)
		case (has["remote"] || has["fetch"]) && !c.UsesRemotes:
			t.Errorf("%s does not declare that it uses remotes", c.Name)
		case !strings.Contains(c.Example, "guard "+c.Name):
			t.Errorf("%s has no example", c.Name)
		}
	}
}
