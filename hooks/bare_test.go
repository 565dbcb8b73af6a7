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
