package hooks_test

import (
	"strings"
	"testing"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/state"
	"guard.example/guard/proof"
	"guard.example/guard/testrepos"
)

func TestPrePushReadsTheConfigOnceAndRepeatsNoWalk(t *testing.T) {
	for name, c := range map[string]struct{ script, push string }{
		"a fast-forward":                   {`on t; add a a`, `git push -q`},
		"a fast-forward that is forced":    {`on t; add a a`, `git push -qf`},
		"a mirror push that drops nothing": {`on t; add a a`, `git push -q --mirror`},
		"an unlisted deletion beside it":   {`on t; add a a`, `git push -q origin t :refs/heads/absent`},
		"a push URL":                       {`on t; add a a; git config remote.origin.pushurl ../remote.git`, `git push -q --mirror`},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, "")
			s.Sh(c.script)
			s.With("GIT_TRACE=" + s.Path(".git/trace")).Sh(c.push)
			trace := s.Read(".git/trace")
			reads, walks := strings.Count(trace, "git config --list"), strings.Count(trace, "git rev-list --parents")
			if reads != 1 || walks > 1 {
				t.Errorf("%d reads of the config and %d walks, want one read and at most one walk:\n%s", reads, walks, trace)
			}
		})
	}
}

func TestAnAmendIsProvenByCatFileAlone(t *testing.T) {
	s := newScene(t, "")
	s.remote.Guarded()
	s.With("GIT_TRACE="+s.Path(".git/trace")).Allows(s.remote, "on t; amend t.txt better; git push -f").Has("(lease)")
	if trace := s.Read(".git/trace"); strings.Contains(trace, "git rev-list --parents") || strings.Contains(trace, "git diff-tree") {
		t.Errorf("more gits than needed:\n%s", trace)
	}
}

func TestOnlySomeOperationsRemoveTheFilesOfOldOnes(t *testing.T) {
	r := newClone(t)
	r.Write(".git/guard/operations/old", "")
	r.Sh("touch -t 202001010000 .git/guard/operations/old")
	for operation, swept := "x", false; !swept; operation += "x" {
		swept = strings.HasSuffix(state.Name(operation), "0")
		left := r.With("GUARD_OPERATION=" + operation).Sh("git branch done; git branch -qD done; ls .git/guard/operations")
		if strings.Contains(left, "old") == swept {
			t.Fatalf("after %s: %s", state.Name(operation), left)
		}
	}
}

func TestALargeCloneListsItsRefsOnlyForAProofThatNeedsThem(t *testing.T) {
	t.Parallel()
	w := testrepos.New(t)
	src := w.Init("src")
	src.Sh("topic line; add l l; unmerged; on line; seq -f 'create refs/tags/many/%g main' 1001 | git update-ref --stdin")
	r := w.Clone(w.Publish(src, "remote.git"), "dev")
	r.Sh(`git remote set-head origin line; git switch -q --detach origin/main; git branch -f line; git branch -f main
		git branch merged origin/line; git branch copy origin/t; topic only; add only only; on main`)
	r.Guarded()
	for branch, want := range map[string]proof.Proof{"merged": proof.Ancestor, "copy": proof.Retained} {
		trace := ".git/trace-" + branch
		r.With("GIT_TRACE="+r.Path(trace)).Allows(r, "git branch -D "+branch)
		if listed := strings.Contains(r.Read(trace), "refs/heads/ refs/tags/"); listed != (want == proof.Retained) {
			t.Errorf("%s: listed is %t", branch, listed)
		}
		r.Logged(proof.Branch.Ref(branch), want)
	}
	r.Refuses(r, "git branch -D only")
}

func TestOneCommandDoesNotProveEachDeletionAgain(t *testing.T) {
	for layout, script := range map[string]string{"loose": ``, "packed": `git pack-refs --all`, "both": `git pack-refs --all --no-prune`} {
		t.Run(layout, func(t *testing.T) {
			r := newClone(t)
			r.Sh("git branch a; git branch b t; git branch c;" + script)
			r.With("GIT_TRACE="+r.Path(".git/trace")).Allows(r, "git branch -D a b c")
			// Newer git reports all the packed refs together a second time.
			if proofs := strings.Count(r.Read(".git/trace"), "refs/heads/ refs/tags/"); proofs < 1 || proofs > 2 {
				t.Errorf("the refs were listed %d times", proofs)
			}
			r.Logged("refs/heads/b", proof.Retained)
			r.Applied("refs/heads/b", "yes")
		})
	}
}

func TestAProofFallsWithItsWitness(t *testing.T) {
	for name, meanwhile := range map[string]string{
		"the witness goes":             `rm -f .git/refs/heads/t`,
		"the witness is rewound":       `git rev-parse main >.git/refs/heads/t`,
		"the witness leads to the ref": `echo ref: refs/heads/b >.git/refs/heads/t`,
		"the ref moves on":             `git commit-tree -m more -p t t: >.git/more; mv .git/more .git/refs/heads/b`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := testrepos.New(t)
			r := w.Init("dev")
			if w.GitAtLeast(git.Version{Major: 2, Minor: 40}) {
				t.Skip("newer git deletes all refs in one transaction")
			}
			r.Sh("unmerged; git branch a; git branch b t")
			r.Write(".git/hooks/reference-transaction", "#!/bin/sh\n[ $1 = committed ] && [ ! -e .git/refs/heads/a ] || exit 0\n"+meanwhile)
			// The environment names no proof.
			said := r.Guarded().With("GUARD_OPERATION=one").Attempt("git branch -D a b")
			if !strings.Contains(said.Stderr, "refused to delete refs/heads/b") || r.Tip("a") != "" || r.Tip("b") == "" {
				t.Errorf("%+v", said)
			}
			r.With("GUARD_OPERATION=one").Refuses(r, "git branch -D b")
		})
	}
}

func TestALargeRemoteIsFirstJudgedByItsDefaultBranch(t *testing.T) {
	s := newScene(t, "git branch merged; unmerged copied; git branch copy copied")
	s.remote.Sh(`seq -f "create refs/tags/many/%g $(git rev-parse main)" 1001 | git update-ref --stdin`)
	s.Sh("git remote set-head origin -d")
	for _, c := range []struct {
		branch, push string
		proof        proof.Proof
	}{
		{"merged", "git push origin :merged", proof.Ancestor},
		{"copied", "git push origin :copied", proof.Retained},
		{"t", "on t; amend t.txt better; git push -f", proof.Leased},
	} {
		s.Allows(s.remote, c.push)
		s.Logged(proof.Branch.Ref(c.branch), c.proof)
	}
	s.Refuses(s.remote, "git push origin :copy")
	s.remote.Sh("git symbolic-ref refs/heads/link refs/heads/t; git symbolic-ref HEAD refs/heads/link")
	s.Refuses(s.remote, "amend t.txt best; git push -f").Has("default branch")
}

func TestATreelessCloneFetchesTheTreesOfAProofAtOnce(t *testing.T) {
	for _, filter := range []string{"tree:0", "tree:1"} {
		t.Run(filter, func(t *testing.T) {
			t.Parallel()
			w := testrepos.New(t)
			src := w.Init("src")
			src.Sh(`git config uploadpack.allowFilter true; unmerged; mkdir dir
				for i in $(seq 40); do add dir/file $i; [ $i != 20 ] || { git merge -q --squash t; git commit -qm squash; }; done`)
			r := w.At("dev")
			r.Git("clone", "-q", "--filter="+filter, "file://"+src.Dir, ".")
			r.Sh("git branch -q --no-track t origin/t; git branch -qrD origin/t")
			r.Guarded().With("GIT_TRACE="+r.Path(".git/trace")).Allows(r, "git branch -D t")
			r.Logged("refs/heads/t", proof.Content)
			if fetches := strings.Count(r.Read(".git/trace"), "built-in: git fetch"); fetches > 5 {
				t.Errorf("%d fetches", fetches)
			}
		})
	}
}

func TestAPartialCloneFetchesTheBlobsOfAForgesRebaseAtOnce(t *testing.T) {
	s := newScene(t, `for i in $(seq 12); do seq -f "$i %g" 40 >file$i; done; save files`)
	s.remote.Git("config", "uploadpack.allowFilter", "true")
	r := s.world.At("partial")
	r.Git("clone", "-q", "--filter=blob:none", "file://"+s.remote.Dir, ".")
	r.Guarded().Sh(others + `git rebase -q main; for i in $(seq 12); do GIT_AUTHOR_DATE="2024-01-$i 00:00Z" edit 5 mine file$i; done; git push -qf
		forge 'on main; sed -i 30s/.*/main/ file*; save main; on t; git rebase -q main'; git fetch -q; fixup mine x`)
	r.With("GIT_TRACE="+r.Path(".git/trace")).Allows(s.remote, "git push -f").Has("(lease)")
	if fetches := strings.Count(r.Read(".git/trace"), "built-in: git fetch"); fetches > 3 {
		t.Errorf("%d fetches", fetches)
	}
}
