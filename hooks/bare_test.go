package hooks_test

import (
	"strings"
	"testing"

	"guard.example/guard/testrepos"
)

func TestABareCloneIsJudgedAlikeInEachOfItsDirectories(t *testing.T) {
	t.Parallel()
	w := testrepos.New(t)
	src := w.Init("src")
	top := w.At("project")
	top.Sh(`git clone -q --bare ../src .bare; echo 'gitdir: ./.bare' >.git; git worktree add -q main main; guard install
		git config remote.origin.fetch '+refs/heads/*:refs/remotes/origin/*'`)
	src.Sh("add merged merged")
	top.Sh(`git fetch -q; git remote set-head origin main; git branch merged origin/main; git branch shielded main
		cd main; topic private; add secret secret; on main; echo 'protected = ["refs/heads/shielded"]' >.guard.toml`)
	for _, command := range []string{"guard check", "guard check private", "guard prune --dry-run"} {
		if above, within := top.Attempt(command).Stdout, top.Attempt("cd main; "+command).Stdout; above != within || above == "" {
			t.Errorf("%s says\n%s\nand in the work tree\n%s", command, above, within)
		}
	}
}

func TestAServerThatDeploysIntoAWorkTreeStaysAServer(t *testing.T) {
	t.Parallel()
	w := testrepos.New(t)
	src := w.Init("src")
	server := w.Publish(src, "server.git")
	server.Sh("git branch live; git worktree add -q --detach ../deployed")
	server.Write("hooks/post-receive", "#!/bin/sh\n")
	server.Write("guard.toml", `protected = ["refs/heads/live"]`)
	server.Sh("guard prune --confirm-destructive; git rev-parse --verify live")
	src.Agent().Runs("git push ../server.git main")
	server.Sh("test ! -e logs/GUARD_KEPT_HEAD; ! git rev-parse -q --verify GUARD_KEPT_HEAD")
}

func TestACommandInABareRepositoryOffersNoPush(t *testing.T) {
	t.Parallel()
	w := testrepos.New(t)
	src := w.Init("src")
	src.Sh("unmerged")
	said := w.Publish(src, "copy.git").Exits(1, "guard", "check", "t").Stderr
	if !strings.Contains(said, "git update-ref refs/archive/t") || strings.Contains(said, "git push") {
		t.Error(said)
	}
}
