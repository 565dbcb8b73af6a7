package main

import (
	"strings"
	"testing"

	"guard.example/guard/proof"
	"guard.example/guard/testrepos"
)

// rewritten returns a clone that has amended t, its remote, and a colleague who has a commit for t ready.
func rewritten(t *testing.T) (clone, remote, colleague *testrepos.Repo) {
	t.Helper()
	t.Parallel()
	w := testrepos.New(t)
	src := w.Init("src")
	src.Sh("unmerged")
	remote = w.Publish(src, "remote.git")
	clone, colleague = w.Clone(remote, "dev"), w.Clone(remote, "colleague")
	clone.Sh("on t; amend t.txt better")
	colleague.Sh("on t; add theirs x")
	return clone, remote, colleague
}

func TestPushReachesAGuardedServer(t *testing.T) {
	for _, setUp := range []string{"true", "guard install", "git -C ../remote.git config receive.advertisePushOptions false"} {
		t.Run(setUp, func(t *testing.T) {
			clone, server, _ := rewritten(t)
			server.Guarded()
			clone.Sh(setUp)
			if got := ask(clone, 0, "push", "--confirm-destructive"); got.Effect != "updated" || server.Tip("t") != clone.Tip("t") {
				t.Fatalf("%+v", got)
			}
			clone.Logged("refs/heads/t", proof.Leased)
			server.Logged("refs/heads/t", proof.Leased)
			if clone.Tip("origin/t") != clone.Tip("t") || !strings.Contains(clone.Guard("push"), "up to date") {
				t.Error("the clone does not know of its own push")
			}
		})
	}
}

func TestPushFindsItsDestinationAsGitDoes(t *testing.T) {
	clone, remote, _ := rewritten(t)
	clone.Guarded().Sh("git branch -m mine; git config push.default upstream")
	ask(clone, 0, "push", "--confirm-destructive")
	clone.Sh("git config push.default simple; git checkout -q --detach")
	ask(clone, 2, "push", "--confirm-destructive")
	ask(clone, 0, "push", "origin", "mine", "--confirm-destructive")
	if tip := clone.Tip("mine"); remote.Tip("t") != tip || remote.Tip("mine") != tip {
		t.Error(remote.Refs())
	}
	clone.Logged("refs/heads/mine", proof.Free)
}

func TestAColleaguesPushSurvives(t *testing.T) {
	for name, race := range map[string]func(clone, colleague *testrepos.Repo){
		"before the proof": func(clone, colleague *testrepos.Repo) {
			colleague.Git("push", "-q")
			ask(clone, 1, "push", "--dry-run")
			clone.Logged("refs/heads/t")
			ask(clone, 1, "push", "--confirm-destructive")
			clone.Logged("refs/heads/t", "refused")
		},
		"at the prompt": func(clone, colleague *testrepos.Repo) {
			term := onTerminal(clone, "push").await(prompt)
			colleague.Git("push", "-q")
			term.finish("y\n", 1)
		},
		"after the last proof": func(clone, colleague *testrepos.Repo) {
			ask(justBefore(clone, "push --porcelain", "git -C "+colleague.Dir+" push -q"), 1, "push", "--confirm-destructive")
		},
	} {
		t.Run(name, func(t *testing.T) {
			clone, remote, colleague := rewritten(t)
			if race(clone, colleague); remote.Tip("t") != colleague.Tip("t") {
				t.Error("the colleague's commit is gone")
			}
		})
	}
}

func TestPushGoesWhereGitPushGoes(t *testing.T) {
	for name, c := range map[string]struct{ config, words, want string }{
		"a pattern":              {"remote.origin.push refs/heads/*:refs/heads/dev/*", "origin t", "dev/t"},
		"a pattern, unnamed":     {"remote.origin.push refs/heads/*:refs/heads/dev/*", "", "dev/t"},
		"a short refspec":        {"remote.origin.push t:dev/t", "", "dev/t"},
		"a refspec from HEAD":    {"remote.origin.push HEAD:refs/heads/dev/t", "", "dev/t"},
		"one for another branch": {"remote.origin.push main:main", "", ""},
		"two refspecs":           {"remote.origin.push t:dev/t; remote.origin.push t:t", "", ""},
		"nothing":                {"push.default nothing", "", ""},
		"matching":               {"push.default matching", "", "t"},
		"current":                {"push.default current; branch.t.merge refs/heads/dev/t", "", "t"},
		"simple, with two names": {"branch.t.merge refs/heads/dev/t", "", ""},
		"triangular":             {"remote.up.url /none; branch.t.remote up; branch.t.merge refs/heads/dev/t; remote.pushDefault origin", "", "t"},
		"a mirror":               {"remote.origin.mirror true; push.default upstream; branch.t.merge refs/heads/dev/t", "", "t"},
		"a mirror, named":        {"remote.origin.mirror true", "origin t", "t"},
		"only submodules":        {"push.recurseSubmodules only", "", "t"},
		"a rewritten URL":        {"url./none.insteadOf short:; url.../remote.git.pushInsteadOf short:", "short: t", "t"},
		"a mirror's replica":     {"remote.origin.mirror true; remote.origin.pushurl short:; url.../remote.git.insteadOf short:; url./none.insteadOf ../remote.git", "", "t"},
	} {
		t.Run(name, func(t *testing.T) {
			clone, remote, _ := rewritten(t)
			remote.Git("branch", "dev/t", "t")
			clone.Guarded().Sh("git config --unset branch.t.merge")
			if !strings.Contains(c.config, "branch.t.merge") {
				c.config += "; branch.t.merge refs/heads/t"
			}
			for setting := range strings.SplitSeq(c.config, "; ") {
				clone.Git(append([]string{"config", "--add"}, strings.Fields(setting)...)...)
			}
			result := clone.Attempt("guard push --confirm-destructive " + c.words)
			got := remote.Sh("git branch --format='%(objectname) %(refname:short)' | sed -n 's/^" + string(clone.Tip("t")) + " //p'")
			if got != c.want || (result.Status == 0) != (c.want != "") {
				t.Errorf("pushed to %q, want %q: %+v", got, c.want, result)
			}
		})
	}
}

func TestPushSendsTheConfiguredOptions(t *testing.T) {
	clone, server, _ := rewritten(t)
	server.Guarded().Write("hooks/post-receive", "#!/bin/sh\necho $GIT_PUSH_OPTION_COUNT $GIT_PUSH_OPTION_0 >options\n")
	clone.Sh("for option in old '' ci.skip; do git config --add push.pushOption \"$option\"; done; guard push --confirm-destructive")
	if got := server.Read("options"); got != "2 ci.skip\n" {
		t.Error(got)
	}
}
