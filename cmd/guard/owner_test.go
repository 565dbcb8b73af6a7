package main

import (
	"os"
	"strings"
	"testing"

	"guard.example/guard/internal/git"
	"guard.example/guard/testrepos"
)

func TestSomebodyElsesRepositoryNamesItsOwner(t *testing.T) {
	t.Parallel()
	if os.Geteuid() != 0 {
		t.Skip("only root can give a repository away")
	}
	const nobody = 65534
	w := testrepos.New(t)
	r := w.Publish(w.Init("src"), "app.git")
	r.Sh("chown -R 65534 .")
	if r.Try("git", "rev-parse").Status == 0 {
		t.Skip("this git trusts any owner")
	}
	for _, args := range [][]string{{"log"}, {"restore", "fix"}, {"check"}, {"archives"}} {
		if said := r.Exits(3, "guard", args...).Stderr; !strings.HasSuffix(said, "; run guard as its owner, "+git.LookUpAccount(nobody).Name+"\n") {
			t.Errorf("guard %s: %s", args[0], said)
		}
	}
}
