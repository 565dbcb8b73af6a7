package hooks_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"guard.example/guard/proof"
	"guard.example/guard/testrepos"
)

// newClone returns a guarded repository without a remote, with an unmerged branch t.
func newClone(t *testing.T) *testrepos.Repo {
	t.Helper()
	t.Parallel()
	r := testrepos.New(t).Init("dev")
	r.Sh("unmerged")
	return r.Guarded()
}

// git does not document how deleting differs from packing, so this pins it for every layout of a ref.
func TestDeletionsAreToldFromPacking(t *testing.T) {
	for layout, script := range map[string]string{
		"loose":          ``,
		"packed":         `git pack-refs --all`,
		"both, equal":    `git pack-refs --all --no-prune`,
		"both, and move": `git pack-refs --all; on t; add more x; on main`,
	} {
		t.Run(layout, func(t *testing.T) {
			r := newClone(t)
			r.Sh("git tag v1; git update-ref refs/archive/a main\n" + script)
			for _, deletion := range []string{
				"git branch -D t", "git update-ref -d refs/heads/t", "git update-ref -d refs/heads/t $(git rev-parse t)",
				"git push --no-verify . :t 2>&1 | grep -v -e --no-verify; exit 1",
				"git symbolic-ref HEAD refs/heads/t; git update-ref -d HEAD || { git symbolic-ref HEAD refs/heads/main; exit 1; }",
			} {
				r.Refuses(r, deletion)
			}
			r.Silently("git pack-refs --all --no-prune; git pack-refs --all; add m m; git gc -q")
			r.Logged("refs/heads/t", "refused", "refused", "refused", "refused", "refused")
			r.Logged("refs/tags/v1")
		})
	}
}

func TestPruningIsRecognisedWhileAnotherProcessLocksPackedRefs(t *testing.T) {
	r := newClone(t)
	if r.Open().Reftable() {
		t.Skip("reftable has no packed-refs")
	}
	r.Sh("git pack-refs --all --no-prune; touch .git/packed-refs.lock .git/refs/heads/t.lock")
	tip := r.Tip("t")
	zero := fmt.Sprintf("%0*d", len(tip), 0)
	for old, want := range map[string]int{string(tip): 0, zero: 1} {
		if got := r.Feed(old+" "+zero+" refs/heads/t\n", "guard", "hook", "reference-transaction", "prepared"); got.Status != want {
			t.Errorf("with the old value %s: %+v", old, got)
		}
	}
}

func TestEverydayGitIsUntouched(t *testing.T) {
	s := newScene(t, "git tag v1; git branch old")
	s.Silently(`on t; add a a; add b b; git commit -q --amend -m again; git reset -q --hard HEAD~1
		on main; add m m; on t; git rebase -q main; git checkout -qB other main; git branch -f t t~1; on t
		echo x >>t.txt; git stash -q; git stash pop -q; git stash -q; git stash clear
		git tag light; git tag -f light main >/dev/null; git notes add -m x; git notes remove 2>/dev/null
		git branch -c t copy; git branch -m copy renamed; git branch -M renamed renamed; git branch -qD renamed
		git worktree add -q ../linked -b side main; (cd ../linked; git gc -q); git worktree remove ../linked; git branch -qD side
		git bisect start t main >/dev/null; git bisect reset >/dev/null 2>&1
		git symbolic-ref refs/heads/alias refs/heads/t; git symbolic-ref -d refs/heads/alias
		git -C ../remote.git branch -qD old; git -C ../remote.git tag v2; git fetch -q --prune
		git remote rename origin up; git remote set-head up -d; git remote remove up; git gc -q --prune=now`)
	s.Logged("refs/heads/t")
}

func TestARenameKeepsTheBranchThatItOverwrites(t *testing.T) {
	r := newClone(t)
	r.Sh("unmerged other; echo broken >.guard.toml")
	overwritten, renamed := r.Tip("t"), r.Tip("other")
	r.Silently("git branch -M other t")
	if r.Tip("t") != renamed {
		t.Fatal("the rename did not happen")
	}
	if r.Open().Reftable() {
		return // git runs no hook for it there.
	}
	r.Logged("refs/heads/t", proof.Kept)
	r.Logged("refs/heads/other")
	r.Sh("git reflog expire --expire=now HEAD")
	r.Restores(overwritten)
}

func TestWhatAVetoedRenameLeftBehindExcusesNothing(t *testing.T) {
	r := newClone(t)
	r.Write(".git/logs/refs/.tmp-renamed-log", "")
	r.Refuses(r, "git branch -D t")
	r.Refuses(r, "git branch --move --no-move --delete --force t")
	r.Refuses(r, "git update-ref -d refs/heads/t")
}

func TestDeleteMergedIsNoRename(t *testing.T) {
	r := newClone(t)
	if !strings.Contains(r.Try("git", "branch", "-h").Output(), "--delete-merged") {
		t.Skip("this git has no branch --delete-merged")
	}
	r.Sh("git branch -q --track done main; add m m; git branch --delete-merged main")
	r.Logged("refs/heads/done", proof.Ancestor)
}

func TestRefsRename(t *testing.T) {
	r := newClone(t)
	if !strings.Contains(r.Try("git", "refs", "-h").Output(), "refs rename") || r.Open().Reftable() {
		t.Skip("this git has no refs rename, or runs no hook for it")
	}
	r.Silently("git refs rename refs/heads/t refs/archive/t")
	r.Logged("refs/heads/t")
	r.Refuses(r, "git refs rename refs/archive/t refs/scratch/t")
}

func TestARefThatMovesInTheSameTransactionIsNoWitness(t *testing.T) {
	r := newClone(t)
	r.Sh("git branch copy t")
	// Enough lines come first that the shim hands some over as arguments and some as input.
	const transaction = `{ echo 'update refs/heads/copy %s'; seq -f 'create refs/notes/%%g main' 12; echo 'delete refs/heads/t'; } | git update-ref --stdin`
	r.Refuses(r, fmt.Sprintf(transaction, "main"))
	r.Sh("git checkout -q t~0; add more x")
	r.Allows(r, fmt.Sprintf(transaction, "HEAD"))
}

func TestOnlyARealMirrorFollowsItsRemote(t *testing.T) {
	s := newScene(t, "")
	mirror, tip := s.world.At("mirror.git"), s.remote.Tip("t")
	mirror.Sh("git init -q --bare; git remote add --mirror=fetch origin ../remote.git; git fetch -q; guard install")
	s.Sh("git branch t origin/t; git branch -dr origin/t")
	s.Refuses(s.Repo, "git -c core.bare=true -c remote.origin.mirror -c 'remote.origin.fetch=+refs/*:refs/*' branch -D t")
	mirror.Allows(mirror, "git -C ../remote.git branch -D t; git fetch --prune")
	mirror.Restores(tip)
}

func TestPackedRefsMayBeALink(t *testing.T) {
	r := newClone(t)
	if r.Open().Reftable() {
		t.Skip("reftable has no packed-refs")
	}
	r.Sh("git pack-refs --all; mv .git/packed-refs ../packed; ln -s ../../packed .git/packed-refs")
	r.Refuses(r, "git branch -D t")
	r.Silently("on t; add a a; git tag v1; git pack-refs --all")
}

func TestAMovedTagIsKept(t *testing.T) {
	r := newClone(t)
	r.Sh("git tag -am note v1 t; git branch -D t")
	tag := r.Tip("v1")
	r.Silently("git update-ref refs/tags/v1 main; git reflog expire --expire=now HEAD")
	r.Logged("refs/tags/v1", proof.Kept)
	r.Restores(tag)
}

func TestManyBranchesGoAfterOneHint(t *testing.T) {
	r := newClone(t)
	r.Sh(`for n in $(seq 8); do unmerged "wip/$n"; done; unmerged wip/stays`)
	const deletion = `git branch -D $(git branch --format='%(refname:short)' --list 'wip/?')`
	r.Refuses(r, deletion).Has("8 refs", "and 3 more").FollowHint()
	r.Allows(r, deletion)
	r.Logged("refs/heads/wip/8", "refused", proof.Retained)
	if archives := r.Sh("git for-each-ref refs/archive | wc -l"); archives != "8" {
		t.Errorf("the hint made %s archives", archives)
	}
}

func TestABrokenSettingsFileStopsOnlyDestructiveChanges(t *testing.T) {
	r := newClone(t)
	r.Write(".guard.toml", "# ours\nprotected = [\"refs/heads/x\"\nproofs = []\n")
	r.Silently("git branch merged; git tag v1; git commit -q --allow-empty -m x; git gc -q")
	if lines := r.Refuses(r, "git branch -d merged").Has(".guard.toml:3: ").Lines(); len(lines) != 1 {
		t.Errorf("want one line, got %q", lines)
	}
}

func TestARefWhoseCommitIsMissing(t *testing.T) {
	r := newClone(t)
	tip := r.Tip("t")
	if err := os.Remove(r.Path(fmt.Sprintf(".git/objects/%s/%s", tip[:2], tip[2:]))); err != nil {
		t.Fatal(err)
	}
	if result := r.Attempt("git update-ref -d refs/heads/t"); result.Status == 0 || r.Tip("refs/heads/t") != tip {
		t.Fatalf("%+v", result)
	}
	r.Exits(3, "guard", "check", "t")
	r.Silently("git branch merged; git branch -qd merged")
}

func TestWithoutTheBinary(t *testing.T) {
	s := newScene(t, "git branch merged; git tag v1")
	s.Sh(`mkdir ../bin; cp "$(command -v guard)" ../bin; ../bin/guard install; rm ../bin/guard; git branch local`)
	s.Silently(`on t; add a a; git tag v2; seq -f 'create refs/heads/many/%g HEAD' 20 | git update-ref --stdin; git gc -q; git push -q origin t v2`)
	s.Refuses(s.Repo, "git branch -d local").Has("cannot run")
	s.Refuses(s.Repo, "git update-ref refs/tags/v1 t")
	s.Refuses(s.Repo, `{ seq -f 'create refs/notes/%g HEAD' 20; echo 'delete refs/tags/v1'; } | git update-ref --stdin`)
	for _, push := range []string{"git push origin :merged", "git push -f origin main:t", "git push --mirror origin", "git push -f origin t:refs/tags/v1"} {
		s.Refuses(s.remote, push)
	}
}
