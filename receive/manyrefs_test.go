package receive_test

import (
	"strings"
	"testing"

	"guard.example/guard/proof"
)

// manyRefs makes a repository so large that a hook first tries to do without the list of its refs.
const manyRefs = `git pack-refs --all; seq -f "create refs/tags/many/%g $(git rev-list --max-parents=0 main)" 1001 | git update-ref --stdin
	git pack-refs --all
`

// traced runs a push that must be allowed, and reports whether the server listed its refs.
func (s scene) traced(push string) (listed bool) {
	s.T.Helper()
	s.Write(".git/trace", "")
	s.With("GIT_TRACE="+s.Path(".git/trace")).Allows(s.server, push)
	return strings.Contains(s.Read(".git/trace"), "refs/heads/ refs/tags/")
}

func TestALargeServerListsItsRefsOnlyForAProofThatNeedsThem(t *testing.T) {
	s := newScene(t, `git branch merged; unmerged squashed; squash squashed; unmerged copied; git branch copy copied; unmerged rebased
		add n n; `+manyRefs)
	for _, c := range []struct {
		branch, push string
		proof        proof.Proof
		lists        bool
	}{
		{"merged", "git push origin :merged", proof.Ancestor, false},
		{"squashed", "git push origin :squashed", proof.Content, false},
		{"rebased", "on rebased; git rebase -q main; git push -f", proof.Carried, false},
		{"t", "on t; amend t.txt better; git push -f -o guard.lease=refs/heads/t:$(git rev-parse origin/t)", proof.Leased, false},
		{"copied", "git push origin :copied", proof.Retained, true},
		{"u", "topic u; add u u; export REMOTE_USER=ann; git push -qu origin u; amend u better; git push -f", proof.Own, true},
	} {
		if listed := s.traced(c.push); listed != c.lists {
			t.Errorf("%s: listed is %t", c.push, listed)
		}
		s.server.Logged(proof.Branch.Ref(c.branch), c.proof)
	}
	old := s.server.Records("refs/heads/t")[0].Old
	s.server.Restores(old)
	s.Refuses(s.server, "git push origin :copy").Has("1 commit")
}

func TestALargeServerKnowsItsDefaultAndProtectedBranches(t *testing.T) {
	for name, script := range map[string]string{
		"named by HEAD":          `git symbolic-ref HEAD refs/heads/t`,
		"behind a symbolic ref":  `git symbolic-ref refs/heads/link refs/heads/t; git symbolic-ref HEAD refs/heads/link`,
		"init.defaultBranch":     `git symbolic-ref HEAD refs/heads/none; git config init.defaultBranch t`,
		"behind a usual name":    `git symbolic-ref HEAD refs/heads/none; git branch -m main old; git symbolic-ref refs/heads/main refs/heads/t`,
		"protected by a setting": `echo 'protected = ["refs/heads/t"]' >guard.toml`,
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, manyRefs)
			s.server.Sh(script)
			s.Refuses(s.server, "on t; amend t.txt better; git push -f -o guard.lease=refs/heads/t:$(git rev-parse origin/t)").Has("archive")
		})
	}
}

func TestALargeServerListsNoLooseRefBesideThoseThatItNeeds(t *testing.T) {
	s := newScene(t, "")
	if repo := s.server.Open(); repo.Reftable() || repo.IgnoresCase() {
		t.Skip("only git reads these refs")
	}
	s.server.Sh(`git pack-refs --all; seq -f "create refs/heads/b%g $(git rev-parse main)" 1001 | git update-ref --stdin`)
	s.Guarded().Sh("on t; amend t.txt better")
	s.With("GIT_TRACE="+s.Path(".git/trace")).Allows(s.server, "git push -f")
	if trace := s.Read(".git/trace"); strings.Contains(trace, "%(symref)") || strings.Contains(trace, "--branches") {
		t.Errorf("refs were listed:\n%s", trace)
	}
	s.server.Git("symbolic-ref", "HEAD", "refs/heads/t")
	s.Refuses(s.server, "amend t.txt best; git push -f").Has("default branch")
}

func TestALargeServerTakesNoUsualNameForTheDefaultBranch(t *testing.T) {
	s := newScene(t, "git branch merged; "+manyRefs)
	s.server.Sh(`git symbolic-ref HEAD refs/heads/t; echo 'proofs = ["ancestor"]' >guard.toml`)
	s.Refuses(s.server, "git push origin :merged")
}

func TestAPushStartsFewGits(t *testing.T) {
	s := newScene(t, "")
	if s.server.Open().Reftable() {
		t.Skip("only git can read reftable")
	}
	s.server.Sh(`seq -f "$(git rev-parse main) refs/tags/z%05g" 20000 >>packed-refs`)
	s.Guarded().Sh("on t; add a a; git push -q")
	for _, c := range []struct {
		push string
		most int
	}{{"add b b; git push", 3}, {"amend b better; git push -f", 13}} {
		s.Write(".git/trace", "")
		s.With("GIT_TRACE2="+s.Path(".git/trace")).Allows(s.server, c.push)
		// guard starts each git with this setting.
		if trace := s.Read(".git/trace"); strings.Count(trace, "core.useReplaceRefs") > c.most || !strings.Contains(trace, "core.useReplaceRefs") {
			t.Errorf("%s: want at most %d gits:\n%s", c.push, c.most, trace)
		}
	}
}
