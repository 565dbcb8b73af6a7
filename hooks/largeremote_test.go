package hooks_test

import (
	"strings"
	"testing"

	"guard.example/guard/proof"
)

const guardPush = "guard push --confirm-destructive"

// newLargeScene has no origin/HEAD, and a remote of so many refs that the clone, having listed them once, asks for few.
func newLargeScene(t *testing.T, onRemote string) scene {
	t.Helper()
	s := newScene(t, "unmerged line")
	if s.remote.Open().Reftable() {
		s.remote.Sh(`seq -f "create refs/tags/z%05g $(git rev-parse main)" 10001 | git update-ref --stdin`)
	} else {
		s.remote.Sh(`git pack-refs --all; seq -f "$(git rev-parse main) refs/tags/z%05g" 10001 >>packed-refs`)
	}
	s.remote.Sh("git config receive.autoGC false;" + onRemote)
	s.Sh("git remote set-head origin -d; on t")
	if _, all := s.asked("amend t.txt first; git push -f"); all != 1 {
		t.Fatalf("the first push listed all refs %d times", all)
	}
	return s
}

// asked runs a push that must be allowed, and returns how often guard asked for a few refs and for all.
func (s scene) asked(push string) (few, all int) {
	s.T.Helper()
	s.Write(".git/trace", "")
	s.With("GIT_TRACE="+s.Path(".git/trace")).Allows(s.remote, push)
	trace := s.Read(".git/trace")
	return strings.Count(trace, "built-in: git fetch"), strings.Count(trace, "built-in: git ls-remote --symref")
}

func TestALargeRemoteIsAskedForFewRefs(t *testing.T) {
	for name, c := range map[string]struct{ onRemote, inClone string }{
		"a usual default branch": {},
		"another default branch": {onRemote: "git symbolic-ref HEAD refs/heads/line"},
		"an unborn HEAD":         {onRemote: "git symbolic-ref HEAD refs/heads/none"},
		"a fetch that does more": {inClone: `git config fetch.prune true; git config fetch.pruneTags true; git config remote.origin.tagOpt --tags`},
	} {
		t.Run(name, func(t *testing.T) {
			s := newLargeScene(t, c.onRemote)
			s.Sh(c.inClone)
			if few, all := s.asked("amend t.txt second; git push -f"); few != 1 || all != 0 {
				t.Errorf("git push asked %d times for few refs and %d times for all", few, all)
			}
			if _, all := s.asked("amend t.txt third;" + guardPush); all != 0 {
				t.Errorf("guard push asked %d times for all refs", all)
			}
			s.Logged("refs/heads/t", proof.Leased, proof.Leased, proof.Leased)
			s.Sh(`test -z "$(git tag)"; test ! -e .git/FETCH_HEAD; ! git symbolic-ref -q refs/remotes/origin/HEAD`)
		})
	}
}

func TestARemoteThatCannotListFewRefsIsAskedOnceADay(t *testing.T) {
	s := newLargeScene(t, "")
	s.Git("config", "remote.origin.uploadpack", "GIT_PROTOCOL= git-upload-pack")
	for _, c := range []struct {
		before string
		few    int
	}{{"amend t.txt 2", 1}, {"amend t.txt 3", 0}, {"amend t.txt 4; touch -t 202001010000 .git/guard/large/*", 1}} {
		if few, all := s.asked(c.before + "; git push -f"); few != c.few || all != 1 {
			t.Errorf("after %q, asked %d times for few refs and %d times for all", c.before, few, all)
		}
	}
}

func TestFewRefsOfARemoteShowWhatHasChangedThere(t *testing.T) {
	s := newLargeScene(t, "")
	s.Sh(`amend t.txt second; git config init.defaultBranch first; echo 'protected = ["refs/heads/kept"]' >.guard.toml`)
	const lastListed = `printf refs/heads/main | tee .git/guard/large/* >/dev/null;`
	for _, c := range []struct{ change, undo string }{
		{`git symbolic-ref HEAD refs/heads/t`, ``},
		{`git symbolic-ref refs/heads/link refs/heads/t; git symbolic-ref HEAD refs/heads/link`, ``},
		{`git symbolic-ref HEAD refs/heads/none; git symbolic-ref refs/heads/first refs/heads/t`, `git symbolic-ref -d refs/heads/first`},
		{`git branch -m t kept; git symbolic-ref refs/heads/t refs/heads/kept`, `git symbolic-ref -d refs/heads/t; git branch -m kept t`},
		{`git branch -m t café; git symbolic-ref refs/heads/t refs/heads/café; git symbolic-ref HEAD refs/heads/café`, ``},
	} {
		s.remote.Sh(c.change)
		s.Refuses(s.remote, lastListed+"git push -f").Has("archive")
		s.Refuses(s.remote, lastListed+guardPush).Has("archive")
		s.remote.Sh("git symbolic-ref HEAD refs/heads/main;" + c.undo)
	}
	s.Sh("! ls .git/guard/large/*.all") // Each push has asked for few refs first.
}

func TestAFormerDefaultBranchOfALargeRemoteIsNoContainer(t *testing.T) {
	s := newLargeScene(t, "")
	s.colleaguePushes()
	s.remote.Sh("git branch -f main t; git symbolic-ref HEAD refs/heads/line")
	s.Sh(`git fetch -q --no-tags; amend t.txt second; echo 'proofs = ["ancestor"]' >.guard.toml`)
	s.Refuses(s.remote, "git push -f")
}

func TestALargeRemoteIsListedForAProofThatNeedsAnotherRef(t *testing.T) {
	s := newLargeScene(t, "")
	s.colleaguePushes()
	s.Sh("git fetch -q --no-tags; amend t.txt second")
	s.Refuses(s.remote, "git push -f").Has("add theirs")
	s.remote.Git("branch", "copy", "t")
	if few, all := s.asked("git push -f"); few != 1 || all != 1 {
		t.Errorf("asked %d times for few refs and %d times for all", few, all)
	}
}

func TestFewRefsOfAReplicaProveNothing(t *testing.T) {
	s := newLargeScene(t, "")
	s.Sh(`git clone -q --mirror ../remote.git ../replica.git; git -C ../replica.git branch -f t main
		git config remote.origin.uploadpack 'git-upload-pack ../replica.git #'; amend t.txt second`)
	s.Refuses(s.remote, "git push -f").Has("does not find it at")
}
