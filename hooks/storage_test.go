package hooks_test

import (
	"fmt"
	"strings"
	"testing"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
	"guard.example/guard/testrepos"
)

func TestARemoteThatIsTheRepositoryItselfVouchesForNothing(t *testing.T) {
	r := newClone(t)
	r.Sh(`ln -s dev '../a link'; git worktree add -q --detach ../linked; git config "url.$PWD.insteadOf" https://git.invalid/r; mkdir sub`)
	for _, url := range []string{
		".", r.Dir, r.Dir + "/.git/", "file://" + r.Dir, "../a link", "file://" + r.Dir + "/../a%20link", "../linked", "~/../dev", "https://git.invalid/r",
	} {
		r.Git("remote", "add", "-f", "self", url)
		r.Sh("git remote set-head self t")
		r.Refuses(r, "cd sub; git branch -D t")
		r.Exits(1, "guard", "check", "t")
		r.Git("remote", "remove", "self")
	}
	r.Sh(`git worktree add -q --detach ../deep/er; cd ../deep/er; git remote add -f self ../../dev`)
	r.Refuses(r, "git branch -D t")
	r.Git("remote", "remove", "self")
	r.Sh(`git config remote.self.url .; git config remote.self.fetch '+refs/heads/*:refs/remotes/other/*'; git fetch -q self`)
	r.Refuses(r, "git branch -D t")
	r.Allows(r, "git clone -q --bare . ../copy.git; git remote add -f copy ../copy.git; git branch -D t")
}

func TestAMistypedRenameIsARename(t *testing.T) {
	r := newClone(t)
	r.Sh("git config help.autocorrect immediate")
	r.Silently("git brnach -m t u; git -c core.logAllRefUpdates=false branch v u; git branch -f u main; git brnch --mov v t")
	r.Refuses(r, "git brnach -D t")
	r.Refuses(r, "echo 'delete refs/heads/t' | git updat-ref -m x --stdin")
}

func TestARefWithAnInvalidNameIsJudged(t *testing.T) {
	r := newClone(t)
	if r.Open().Reftable() {
		t.Skip("reftable holds no such ref")
	}
	for i, name := range []string{"t 2", "t (conflicted copy ~1)", ".t.icloud", "t..2."} {
		stray := r.With("name=" + name)
		stray.Silently(`git rev-parse main >".git/refs/heads/$name"; git branch -qD "$name"`)
		stray.Sh(fmt.Sprintf(`git checkout -q --detach; add stray %d; git rev-parse HEAD >".git/refs/heads/$name"; on main`, i))
		stray.Silently("git branch merged; git branch -qd merged")
		stray.Refuses(r, `git branch -D "$name"`).Has("1 commit is").FollowHint()
		stray.Silently(`git branch -qD "$name"; test ! -e ".git/refs/heads/$name"`)
		stray.Sh(`guard restore "$name" 2>&1 | grep -q 'give it another with --as'`)
	}
	r.Sh(`git pack-refs --all; echo "$(git commit-tree -p main -m packed 't^{tree}') refs/tags/z 2" >>.git/packed-refs`)
	r.Refuses(r, "git update-ref -d 'refs/tags/z 2'")
}

func TestRefsStoredOutsideTheGitDirectory(t *testing.T) {
	for _, format := range []string{"files", "reftable"} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			w := testrepos.New(t)
			if !w.GitAtLeast(git.Version{Major: 2, Minor: 54}) {
				t.Skip("this git stores refs only in the git directory")
			}
			w.Init("src").Sh("unmerged")
			r := w.At("dev")
			r.With("GIT_REFERENCE_BACKEND="+format+"://"+w.At("refs").Dir).Git("init", "-q")
			r.Sh("git fetch -q --update-head-ok ../src main:main t:t; git reset -q --hard")
			r.Write(".git/hooks/reference-transaction", "#!/bin/sh\ncase $1 in prepared) exec guard hook reference-transaction $1 ;; esac\n")
			r.Refuses(r, "git branch -D t")
			r.Silently("git pack-refs --all; git branch -m t u; git gc -q")
			r.Refuses(r, "git branch -D u")
			tip := r.Tip("u")
			r.Allows(r, "git branch -f u main; git reflog expire --expire=now HEAD; git branch -D u")
			r.Logged("refs/heads/u", "refused", proof.Ancestor)
			if kept := r.Sh("tail -n 1 .git/guard/log.jsonl"); !strings.Contains(kept, string(tip)) {
				t.Errorf("the tip that only the reflog held is not kept:\n%s", kept)
			}
		})
	}
}

func TestGitConfigHidesNoSetting(t *testing.T) {
	s := newScene(t, "git branch merged")
	s.Sh("git branch -q merged origin/merged")
	if out := s.With("GIT_CONFIG=/dev/null").Guard("prune", "--confirm-destructive"); !strings.Contains(out, "merged") {
		t.Error(out)
	}
	if config := s.Read(".git/config"); strings.Contains(config, `"merged"`) {
		t.Error(config)
	}
}

func TestHooksWorkWhereBareRepositoriesMustBeNamed(t *testing.T) {
	s := newScene(t, "git branch merged")
	s.remote.Guarded()
	s.Sh("git config --global safe.bareRepository explicit; git worktree add -q ../linked -b side; unmerged own")
	s.Refuses(s.Repo, "cd ../linked; git branch -D own")
	s.Allows(s.Repo, "git branch done; cd ../linked; git branch -m done over; git tag v1; git branch -d over")
	server := s.remote.With("GIT_DIR=.")
	s.Refuses(server, "git push origin :t")
	s.Allows(server, "git push origin :merged")
	s.Allows(server, "on t; amend t.txt better; git push -f")
}
