package hooks_test

import (
	"fmt"
	"strings"
	"testing"

	"guard.example/guard/proof"
)

const guardPush = "guard push --confirm-destructive"

// newLargeScene has no origin/HEAD, and a remote of so many refs that the clone reads only a few.
func newLargeScene(t *testing.T, onRemote string) scene {
	t.Helper()
	s := newScene(t, "unmerged line")
	s.remote.Sh(`seq -f "create refs/tags/z%g $(git rev-parse main)" 1001 | git update-ref --stdin
		git pack-refs --all; git config receive.autoGC false;` + onRemote)
	s.Sh("git remote set-head origin -d; on t; amend t.txt first; git push -qf")
	return s
}

// listings runs a push that must be allowed, and returns how often guard asked for all refs.
func (s scene) listings(push string) int {
	s.T.Helper()
	s.Write(".git/trace", "")
	s.With("GIT_TRACE="+s.Path(".git/trace")).Allows(s.remote, push)
	return strings.Count(s.Read(".git/trace"), "built-in: git ls-remote --symref")
}

func TestALargeRemoteOnThisMachineIsNotListed(t *testing.T) {
	for name, c := range map[string]struct {
		onRemote, inClone string
		listed            bool
	}{
		"a usual default branch":   {},
		"another default branch":   {onRemote: "git symbolic-ref HEAD refs/heads/line"},
		"an unborn HEAD":           {onRemote: "git symbolic-ref HEAD refs/heads/none"},
		"a hidden default branch":  {onRemote: "git config transfer.hideRefs refs/heads/main"},
		"a detached HEAD":          {onRemote: "git update-ref --no-deref HEAD main", listed: true},
		"a command in between":     {inClone: "git config remote.origin.receivepack git-receive-pack", listed: true},
		"a spelling that may vary": {onRemote: "git branch café main; git symbolic-ref HEAD refs/heads/café", listed: true},
	} {
		t.Run(name, func(t *testing.T) {
			s := newLargeScene(t, c.onRemote)
			s.Sh(c.inClone)
			for i, push := range []string{"git push -f", guardPush} {
				if n := s.listings(fmt.Sprintf("amend t.txt %d; %s", i, push)); n > 0 != (c.listed || s.remote.Open().Reftable()) {
					t.Errorf("%s listed all refs %d times", push, n)
				}
			}
			s.Logged("refs/heads/t", proof.Leased, proof.Leased, proof.Leased)
		})
	}
}

func TestTheDefaultBranchOfANamespaceInALargeRemoteIsItsOwn(t *testing.T) {
	s := newLargeScene(t, "")
	s.remote.Sh(`git update-ref refs/namespaces/n/refs/heads/t t; git symbolic-ref refs/namespaces/n/HEAD refs/namespaces/n/refs/heads/t`)
	s.Refuses(s.remote, "amend t.txt second; GIT_NAMESPACE=n git push -f").Has("archive")
}

func TestFewRefsOfARemoteShowWhatHasChangedThere(t *testing.T) {
	s := newLargeScene(t, "")
	s.Sh(`amend t.txt second; git config init.defaultBranch first; echo 'protected = ["refs/heads/kept"]' >.guard.toml`)
	for _, c := range []struct{ change, undo string }{
		{`git symbolic-ref HEAD refs/heads/t`, ``},
		{`git symbolic-ref refs/heads/link refs/heads/t; git symbolic-ref HEAD refs/heads/link`, ``},
		{`git symbolic-ref HEAD refs/heads/none; git symbolic-ref refs/heads/first refs/heads/t`, `git symbolic-ref -d refs/heads/first`},
		{`git branch -m t kept; git symbolic-ref refs/heads/t refs/heads/kept`, `git symbolic-ref -d refs/heads/t; git branch -m kept t`},
		{`git branch -m t café; git symbolic-ref refs/heads/t refs/heads/café; git symbolic-ref HEAD refs/heads/café`, ``},
	} {
		s.remote.Sh(c.change)
		s.Refuses(s.remote, "git push -f").Has("archive")
		s.Refuses(s.remote, guardPush).Has("archive")
		s.remote.Sh("git symbolic-ref HEAD refs/heads/main;" + c.undo)
	}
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
	if n := s.listings("git push -f"); n != 1 {
		t.Errorf("all refs were listed %d times", n)
	}
}

// Her commit on the protected branch has the author, the date and the file of the one that the push drops.
func TestACommitOfAProtectedBranchIsNoNextVersion(t *testing.T) {
	for name, then := range map[string]string{
		"if few refs are read":   ``,
		"if all refs are listed": `git config remote.origin.receivepack git-receive-pack`,
		"if it has moved on":     `(cd ../src; on release; add later x; git push -q ../remote.git release)`,
	} {
		t.Run(name, func(t *testing.T) {
			s := newLargeScene(t, "")
			s.Sh(others + `ana 'edit 5 a; git switch -qc release main; edit 30 b; git push -q ../remote.git release'
				pull; git reset -q --hard t~; git rebase -q origin/release
				echo 'protected = ["refs/heads/release"]' >.guard.toml;` + then)
			s.Refuses(s.remote, "git push -f origin t").Has("Ana")
		})
	}
}
