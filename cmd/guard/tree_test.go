package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"guard.example/guard/internal/cli"
	"guard.example/guard/testrepos"
)

func TestEveryCommandDeclaresItsDangerAndOffersNoWayRound(t *testing.T) {
	t.Parallel()
	wayRound := regexp.MustCompile(`force|skip|allow|no-verify|ignore|override|unsafe|yes`)
	commands := (&session{console: &cli.Console{}}).app().Tree().Commands()
	if len(commands) < 9 {
		t.Fatalf("only %d commands", len(commands))
	}
	for _, cmd := range commands {
		danger := cli.Danger(cmd.Annotations[cli.DangerKey])
		has := func(name string) bool { return cmd.Flags().Lookup(name) != nil }
		switch {
		case !slices.Contains([]cli.Danger{cli.Safe, cli.Mutating, cli.Destructive}, danger) || cmd.HasSubCommands():
			t.Errorf("%s has the danger level %q", cmd.Name(), danger)
		case !has("json") || has("dry-run") != (danger != cli.Safe) || danger == cli.Destructive && !has("confirm-destructive"):
			t.Errorf("%s lacks a flag of its level", cmd.Name())
		case !strings.Contains(cmd.Example, "guard "+cmd.Name()):
			t.Errorf("%s has no example", cmd.Name())
		}
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if wayRound.MatchString(flag.Name) || flag.Shorthand == "f" {
				t.Errorf("%s offers --%s", cmd.Name(), flag.Name)
			}
		})
	}
}

func TestTheManifestComesFromTheDeclarations(t *testing.T) {
	t.Parallel()
	type manifest struct {
		OK       bool
		Commands []struct {
			Name   string
			Danger cli.Danger `json:"danger_level"`
			Asks   bool       `json:"requires_confirmation"`
			Flags  []struct{ Name string }
		}
		ExitCodes map[string]string `json:"exit_codes"`
	}
	home := testrepos.New(t).At("home")
	m := testrepos.Decode[manifest](home, home.Guard("manifest"))
	tree := (&session{console: &cli.Console{}}).app().Tree()
	if !m.OK || len(m.Commands) != len(tree.Commands()) || m.ExitCodes["4"] != "busy" {
		t.Fatalf("%+v", m)
	}
	for _, entry := range m.Commands {
		cmd, _, err := tree.Find([]string{entry.Name})
		if err != nil || string(entry.Danger) != cmd.Annotations[cli.DangerKey] || entry.Asks != (entry.Danger == cli.Destructive) {
			t.Fatalf("%+v, %v", entry, err)
		}
		for _, flag := range entry.Flags {
			if cmd.Flags().Lookup(flag.Name) == nil {
				t.Errorf("%s has no --%s", entry.Name, flag.Name)
			}
		}
	}
}

// answer is what every command's --json has in common, with the lists of check, prune and push.
type answer struct {
	OK          bool
	Version     int
	Effect      string
	Error       cli.Failure
	Refs        []verdictEntry
	Skipped     []struct{ Ref, Reason string }
	WouldAffect struct{ Refs []verdictEntry } `json:"would_affect"`
}

func ask(r *testrepos.Repo, status int, args ...string) answer {
	r.T.Helper()
	result := r.Exits(status, "guard", append(args, "--json")...)
	a := testrepos.Decode[answer](r, result.Stdout)
	if a.OK != (status == 0) || a.Version != 1 || result.Stderr != "" {
		r.T.Fatalf("guard %s: %s", args, result.Output())
	}
	return a
}

func TestBadInputGetsOneLineAndItsExitCode(t *testing.T) {
	t.Parallel()
	w := testrepos.New(t)
	r, broken := w.Init("dev"), w.Init("broken")
	broken.Write(".guard.toml", "protectd = []")
	w.At("old").Write("git", "#!/bin/sh\necho git version 2.30.2\n")
	for _, c := range []struct {
		in     *testrepos.Repo
		line   string
		status int
		cause  string
	}{
		{w.At("home"), "check", 3, "not a git repository"},
		{r.With("PATH=" + testrepos.Binaries()), "check", 3, "no git"},
		{r.With("PATH=" + testrepos.Binaries() + ":" + w.At("old").Dir), "log", 3, "2.30 is too old"},
		{broken, "check main", 3, ".guard.toml:1"},
		{broken, "prune", 3, "protectd"},
		{r, "check nothing", 2, "no ref nothing"},
		{r, "prune [", 2, "pattern"},
		{r, "prune --remote nowhere", 3, "nowhere"},
		{r, "push origin nothing", 2, "no ref nothing"},
		{r, "prune --force", 2, "--force"},
		{r, "restore", 2, "1 arg"},
		{r, "nonsense", 2, "nonsense"},
	} {
		args := strings.Fields(c.line)
		result := c.in.Exits(c.status, "guard", args...)
		if result.Stdout != "" || strings.Count(result.Stderr, "\n") != 1 || !strings.Contains(result.Stderr, c.cause) {
			t.Errorf("guard %s:\n%s", c.line, result.Output())
		}
		if failure := ask(c.in, c.status, args...).Error; !strings.Contains(failure.Message, c.cause) {
			t.Errorf("guard %s --json: %+v", c.line, failure)
		}
	}
}

func TestCompletions(t *testing.T) {
	t.Parallel()
	r := testrepos.New(t).Init("dev").Guarded()
	r.Sh("git branch gone; git branch -d gone; git tag v1; git remote add up nowhere")
	for line, want := range map[string]string{
		"check": "main tags/v1", "prune": "main", "prune --remote": "up", "push": "up", "push up": "main", "restore": "gone",
	} {
		out := r.Guard(append(strings.Fields("__complete "+line), "")...)
		if got := strings.Join(strings.Fields(out), " "); got != want+" :4" {
			t.Errorf("%s completes to %q, want %q", line, got, want)
		}
	}
}
