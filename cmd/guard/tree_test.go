package main

import (
	"strings"
	"testing"

	"guard.example/guard/internal/action"
	"guard.example/guard/proof"
	"guard.example/guard/testrepos"
)

type verdictEntry struct {
	Allowed bool
	Proof   *proof.Proof
}

// answer is what every command's --json has in common, with the lists of check, prune and push.
type answer struct {
	OK          bool
	Version     int
	Effect      string
	Error       action.Failure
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
