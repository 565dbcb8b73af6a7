package verify

import (
	"errors"
	"strings"
	"testing"

	"guard.example/guard/internal/shim"
	"guard.example/guard/testrepos"
)

// servers makes a clone whose remote origin is the unguarded a.git, and the same b.git beside it. hook gives one of
// them a pre-receive script, in which $answer answers as guard does.
const servers = `git init -q --bare ../a.git; git init -q --bare ../b.git; git remote add origin ../a.git
	hook() { mkdir -p ../$1.git/hooks; printf '#!/bin/sh\n%s\n' "$2" >../$1.git/hooks/pre-receive; chmod +x ../$1.git/hooks/pre-receive; }
	answer='echo "guard: pre-receive answers ${id:=$(sed s/.*guard-probe-//)}"'
	both() { git remote set-url --add origin ../b.git; }
	git config color.push always; git config color.remote always
`

func TestRemoteNamesTheCause(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ script, problem string }{
		"guarded":        {`hook a "$answer; exit 1"; hook b "$answer; exit 1"; both`, ""},
		"status dropped": {`hook a "$answer"`, "drops its exit status"},
		"status dropped before an update hook": {
			`hook a false; mv ../a.git/hooks/pre-receive ../a.git/hooks/update; hook a "$answer"`, "drops its exit status",
		},
		"another refusal": {`hook a 'echo error: closed until noon; exit 1'`, `not with guard's answer (it said "error: closed until noon")`},
		"run bit lost":    {`hook a "$answer; exit 1"; chmod -x ../a.git/hooks/pre-receive`, "not executable"},
		"binary missing": {
			`mkdir ../bin; cp "$(command -v guard)" "$(command -v guard-receive)" ../bin; ../bin/guard install --server ../a.git; rm -r ../bin`,
			"cannot run /",
		},
		"hidden and unguarded":   {`git -C ../a.git config receive.hideRefs refs`, "does not answer"},
		"one URL of two":         {`hook b "$answer; exit 1"; both`, "only 1 of 2 push URLs: ../b.git"},
		"two answers at one URL": {`hook a "$answer; $answer; exit 1"; hook b false; both`, "only 1 of 2 push URLs: ../a.git"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dev := testrepos.New(t).Init("dev")
			dev.Sh(servers + c.script)
			report, err := Remote(t.Context(), dev.Open(), "origin")
			if err != nil {
				t.Fatal(err)
			}
			if gap := report[0].Gap; (gap == nil) != (c.problem == "") || gap != nil && !strings.Contains(gap.Problem, c.problem) {
				t.Fatalf("got %+v, want %q", gap, c.problem)
			}
		})
	}
}

func TestRemoteSaysOnceWhySSHFailed(t *testing.T) {
	t.Parallel()
	dev := testrepos.New(t).Init("dev")
	dev.Sh(`git remote add origin git@example.invalid:app.git; git config core.sshCommand 'echo Host key verification failed. >&2; false'`)
	if _, err := Remote(t.Context(), dev.Open(), "origin"); err == nil || strings.Count(err.Error(), "Host key verification failed.") != 1 {
		t.Fatalf("got %v", err)
	}
}

func TestHiddenRefsAreNoGap(t *testing.T) {
	t.Parallel()
	for _, key := range []string{"receive.hideRefs", "transfer.hideRefs"} {
		w := testrepos.New(t)
		dev, server := w.Init("dev"), w.At("a.git")
		dev.Sh(servers + `guard install --server ../a.git; cd ../a.git; git config ` + key + ` refs; git config --add ` + key + ` '!refs/heads/main'`)
		if gap, err := checkHook(t.Context(), server.Open(), shim.PreReceive, server.Path("hooks"), "repair"); gap != nil || err != nil {
			t.Errorf("with %s, on the server: got %+v, %v", key, gap, err)
		}
		if report, err := Remote(t.Context(), dev.Open(), "origin"); !errors.Is(err, errHidden) {
			t.Errorf("with %s, from a clone: got %+v, %v", key, report, err)
		}
	}
}
