package hooks_test

import (
	"testing"

	"guard.example/guard/proof"
	"guard.example/guard/testrepos"
)

// Each history has a branch old, which is deleted in a clone, by a push, and on a server.
func TestAnotherBranchCarriesADeletion(t *testing.T) {
	const work = `topic old; edit 5 one; add a a; edit 6 two; on main; add m m; `
	const intoDevelop = `topic develop; add d d; git merge -q --squash old >/dev/null; git commit -qm squash; `
	for name, c := range map[string]struct {
		script  string
		carried bool
	}{
		"a backup after a rebase":            {`git branch new old; git rebase -q main new; add more x`, true},
		"a rebase, and an edit after it":     {`git branch new old; git rebase -q main new; add a other`, true},
		"a backup after a squash":            {`topic new; git merge -q --squash old >/dev/null; git commit -qm all; edit 5 later`, true},
		"a backup of which main took a part": {`pick old~1; git branch new old; git rebase -q main new 2>/dev/null`, true},
		"a rebase across a rename":           {`git mv app.txt b.txt; save move; git branch new old; git rebase -q main new`, true},
		"a rename of a file that main edits": {`on old; git mv app.txt b.txt; save move; on main; edit 30 main; git branch new old; git rebase -q main new`, true},
		"a squash into develop":              {intoDevelop, true},
		"a squash across develop's rename":   {`topic develop; git mv app.txt b.txt; save move; git merge -q --squash old >/dev/null; git commit -qm squash`, true},
		"a squash into a stack's parent":     {`git checkout -qb parent old~2; git merge -q --squash old >/dev/null; git commit -qm squash`, true},
		"one among many like it":             {`for n in 1 2 3 4 5 6; do git checkout -qb part$n main; pick old~2; add a $n; done; on main; ` + intoDevelop, true},

		"a rebase that dropped a commit":   {`git branch new old; git rebase -q main new; git reset -q --hard new~`, false},
		"a squash that was amended":        {intoDevelop + `amend a other`, false},
		"a commit after the squash":        {intoDevelop + `on old; add late x`, false},
		"parts in two branches":            {`topic one; pick old~2 old; on main; topic two; pick old~1`, false},
		"a squash that only a tag reaches": {intoDevelop + `git tag v1; on main; git branch -qD develop`, false},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, work+c.script+"\non main")
			s.Sh("git branch -q old origin/old; git update-ref refs/archive/old old")
			server := s.world.Publish(s.remote, "server.git").Guarded()
			for _, try := range []struct {
				side   *testrepos.Repo
				script string
			}{
				{s.remote, "git push origin :old"},
				{server, "git push --no-verify ../server.git :old"},
				{s.Repo, "git update-ref -d refs/remotes/origin/old; git branch -f old main; git update-ref -d refs/archive/old"},
			} {
				if c.carried {
					s.Allows(try.side, try.script)
				} else if result := s.Attempt(try.script); result.Status == 0 || try.side.Tip("refs/archive/old") == "" && try.side.Tip("refs/heads/old") == "" {
					t.Errorf("%s went through:\n%s", try.script, result.Output())
				}
			}
			if c.carried {
				s.Logged("refs/archive/old", proof.Carried)
				server.Logged("refs/heads/old", proof.Carried)
			}
		})
	}
}

func TestTwoCopiesDoNotCarryEachOtherAway(t *testing.T) {
	r := newClone(t)
	r.Sh("add m m; git branch backup t; git rebase -q main t; on main")
	r.Refuses(r, "git branch -D t backup")
	r.Allows(r, "git branch -D backup")
	r.Refuses(r, "git branch -D t")
}

func TestAPullRefVouchesForOneRemoteDeletion(t *testing.T) {
	s := newScene(t, `git update-ref refs/pull/1/head t; unmerged u; git update-ref refs/pull/2/head u
		unmerged v; git update-ref refs/pull/3/merge v
		unmerged low; on low; topic high; add high x; git update-ref refs/pull/4/head high; on main; git branch -qD high
		unmerged ahead; git update-ref refs/pull/5/head ahead; on ahead; add late x; on main`)
	for _, push := range []string{":t :u", ":t main:new", ":t :refs/pull/1/head", "-f main:t", ":v", ":ahead"} {
		s.Refuses(s.remote, "git push origin "+push)
	}
	s.Allows(s.remote, "git push origin :t").Has("refs/pull/1/head")
	fresh := s.world.At("fresh")
	fresh.Sh("git clone -q --no-local ../remote.git .; guard install")
	fresh.Allows(s.remote, "git push origin :low").Has("refs/pull/4/head")
}

func TestARequestThatWasFetchedIntoABranch(t *testing.T) {
	for script, allowed := range map[string]bool{
		`git fetch -q origin pull/7/head:review`:                                                  true,
		`git fetch -q --no-tags origin +refs/pull/7/head:refs/heads/review`:                       true,
		`git fetch -q origin 'refs/pull/*/head:refs/heads/pr/*'; git branch -m pr/7 review`:       true,
		`topic review; git pull -q origin pull/7/head; on main`:                                   true,
		`git fetch -q origin pull/7/head:review; on review; add mine x; on main`:                  false,
		`topic review; add mine x; git pull -q --no-rebase --no-edit origin pull/7/head; on main`: false,
		`git fetch -q origin pull/7/merge:review`:                                                 false,
		`git fetch -q origin pull/7/head:other refs/other/u:review`:                               false,
		`git fetch -q origin heads/pull/9/head:review`:                                            false,
		`git fetch -q origin refs/other/u:refs/pull/8/head; git fetch -q . pull/8/head:review`:    false,
	} {
		t.Run(script, func(t *testing.T) {
			s := newScene(t, `git update-ref refs/pull/7/head t; git update-ref refs/pull/7/merge t; unmerged u; git update-ref refs/other/u u; git branch -qD t u`)
			s.remote.Git("branch", "pull/9/head", "refs/other/u")
			s.Sh(`git config remote.origin.fetch +refs/heads/main:refs/remotes/origin/main; ` + script)
			if allowed {
				s.Allows(s.Repo, "guard check review; git branch -D review")
			} else {
				s.Refuses(s.Repo, "git branch -D review")
			}
		})
	}
}

func TestAForksBranchThatUpstreamHasMerged(t *testing.T) {
	s := newScene(t, "unmerged u")
	s.Sh(`(cd ../src; squash); git remote add -f upstream ../src >/dev/null 2>&1; git remote add -f other ../src >/dev/null 2>&1`)
	s.Refuses(s.remote, "git push origin :u") // upstream has it, but not in its default branch.
	s.Allows(s.remote, "git push origin :t").Has("landed in upstream/main")

	// A tracking ref says nothing about the very repository that the push goes to.
	s.Sh(`git update-ref refs/remotes/upstream/main origin/u; git remote set-url upstream "$(git remote get-url origin)"`)
	s.Refuses(s.remote, "git push origin :u")
	s.Refuses(s.remote, "git push upstream :u")
}

func TestABackupInARepositoryWithNoDefaultBranch(t *testing.T) {
	r := newClone(t)
	r.Sh("for n in a b c d e f; do unmerged $n; done; add m m; git branch backup t; git rebase -q main t; git branch -m main line")
	r.Allows(r, "git branch -D backup")
	r.Refuses(r, "git branch -D a")
}
