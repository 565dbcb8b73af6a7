package verify

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"guard.example/guard/internal/shim"
	"guard.example/guard/testrepos"
)

func TestMain(m *testing.M) { testrepos.Main(m) }

// Scripts take the place of guard, so that answering and refusing can be tried apart.
func TestAHookCountsOnlyIfItAnswersAndGitObeys(t *testing.T) {
	t.Parallel()
	const answer = `sed -n "s/.*guard-probe-\([A-Z0-9]*\).*/guard: ${0##*/} answers \1/p" >&2; `
	for script, problem := range map[string]string{
		answer + "exit 1":                         "",
		answer + "exit 0":                         "drops its exit status",
		"cat >/dev/null; false":                   "does not pass the change to guard",
		"cat >/dev/null":                          "does not pass the change to guard",
		"cat >/dev/null; echo no node >&2; false": `does not pass the change to guard (it said "no node")`,
	} {
		for _, hook := range []shim.Hook{shim.PrePush, shim.CloneTransaction, shim.PreReceive} {
			dev := testrepos.New(t).Init("dev")
			dev.Write(".git/hooks/"+hook.Event(), "#!/bin/sh\n"+script+"\n")
			gap, err := checkHook(t.Context(), dev.Open(), hook, dev.Path(".git/hooks"), "repair")
			if err != nil || (gap == nil) != (problem == "") || gap != nil && !strings.Contains(gap.Problem, problem) {
				t.Errorf("%s as %s: got %+v, %v, want %q", script, hook.Event(), gap, err, problem)
			}
		}
	}
}

func TestAHooksPathIsNamedAsTheCause(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ script, problem string }{
		{"git config core.hooksPath .husky/_", "core.hooksPath in the local git config leads to /"},
		{"git config --global core.hooksPath /dev/null", "core.hooksPath in the global git config switches hooks off"},
		{"git config core.hooksPath ''", "core.hooksPath in the local git config switches hooks off"},
	} {
		dev := testrepos.New(t).Init("dev")
		dev.Sh(c.script)
		repo := dev.Open()
		report, err := Repo(t.Context(), repo, shim.Clone, "guard install")
		if err != nil || report[0].Gap == nil || !strings.Contains(report[0].Gap.Problem, c.problem) {
			t.Fatalf("after %s: got %+v, %v", c.script, report, err)
		}
		// The bare command is the repair only where it works.
		works := dev.Try("guard", "install", "--confirm-destructive").Status == 0
		if repair := report[0].Gap.Repair; works != (repair == "guard install") {
			t.Errorf("after %s the repair is %q, and that install works is %t", c.script, repair, works)
		}
	}
}

func TestNothingChanges(t *testing.T) {
	t.Parallel()
	w := testrepos.New(t)
	dev := w.Init("dev")
	dev.Git("remote", "add", "origin", w.Publish(dev, "srv/app.git").Dir)
	dev.Sh("guard install; guard install --server ../srv; mkdir .git/guard/unguarded; touch .git/guard/unguarded/memo")
	const everything = "find dev srv -type f -exec cksum {} + | sort; find dev srv | sort"
	before, repo := w.At(".").Sh(everything), dev.Open()
	local, localErr := Repo(t.Context(), repo, shim.Clone, "repair")
	remote, remoteErr := Remote(t.Context(), repo, "origin")
	if err := errors.Join(localErr, remoteErr); err != nil || len(local) == 0 || len(remote) != 1 {
		t.Fatalf("got %+v, %+v, %v", local, remote, err)
	}
	for _, check := range slices.Concat(local, remote) {
		if check.Gap != nil {
			t.Errorf("%s: %+v", check.Aspect, check.Gap)
		}
	}
	if fresh, err := NewClone(t.Context(), repo.Git, dev.Dir, "repair"); err != nil || fresh[0].Gap == nil {
		t.Errorf("a new clone without a global install: got %+v, %v", fresh, err)
	}
	if after := w.At(".").Sh(everything); after != before {
		t.Fatalf("verify turned\n%s\ninto\n%s", before, after)
	}
}
