package hooks_test

import (
	"testing"

	"guard.example/guard/proof"
	"guard.example/guard/testrepos"
)

func TestAPruningFetchArchives(t *testing.T) {
	for _, fetch := range []string{"git pull -q", "git fetch -q --all", "git fetch -q --atomic", "git remote update --prune"} {
		t.Run(fetch, func(t *testing.T) {
			s := newScene(t, "git tag merged; git tag -am notes rc/1 t; unmerged u; git tag rc2 u; git branch -qD t u")
			annotated, light := s.Tip("rc/1"), s.Tip("rc2")
			s.Sh("git config fetch.prune true; git config fetch.pruneTags true; git update-ref refs/archive/rc main; git pack-refs --all")
			s.remote.Git("tag", "-d", "merged", "rc/1", "rc2")
			s.Allows(s.Repo, fetch).Has("archived")
			if s.Git("tag") != "" || s.Tip("refs/archive/rc-1") != annotated || s.Tip("refs/archive/rc2") != light || s.Sh("git for-each-ref refs/archive | wc -l") != "3" {
				t.Errorf("the refs are:\n%s", s.Refs())
			}
			s.Logged("refs/tags/rc2", proof.Kept)
			s.Logged("refs/tags/merged", proof.Ancestor)
			s.Silently(fetch)
		})
	}
}

func TestABareCacheOnlyKeeps(t *testing.T) {
	s := newScene(t, "git branch merged; unmerged u; unmerged v")
	cache, tip := s.world.At("cache.git"), s.remote.Tip("t")
	cache.Sh("git clone -q --bare ../remote.git .; guard install")
	const fetch = "git fetch -q --prune origin '+refs/heads/*:refs/heads/*'"
	s.remote.Git("branch", "-D", "merged")
	cache.Silently(fetch)
	s.remote.Git("branch", "-D", "t")
	if lines := cache.Allows(cache, fetch).Has("guard restore refs/heads/t").Lines(); len(lines) != 1 || cache.Tip("refs/archive/t") != "" {
		t.Errorf("want one line and no archive, got %q", lines)
	}
	cache.Restores(tip)
	cache.Refuses(cache, "git branch -D u")

	// With a work tree it is somebody's clone.
	cache.Git("worktree", "add", "-q", "../work", "main")
	s.remote.Git("branch", "-D", "v")
	cache.Allows(cache, "git fetch -q --prune origin '+refs/heads/v*:refs/heads/v*'").Has("refs/archive/v")
}

func TestAnAbortedAmTakesItsUnbornBranchAlong(t *testing.T) {
	r := newClone(t)
	r.Sh(`topic patches; add new new; edit 5 a; git format-patch -q -2 -o ../patches; git switch -q --orphan fresh
		git branch -f patches main; ! git am ../patches/* >/dev/null 2>&1`)
	tip := r.Tip("fresh")
	r.Allows(r, "git am --abort").Has("no other copy of refs/heads/fresh")
	r.Sh(`test -z "$(git status --porcelain)"; test ! -e .git/rebase-apply`)
	r.Restores(tip)
}

func TestFiltersAndImportsOnlyKeep(t *testing.T) {
	for name, c := range map[string]struct {
		script     string
		reversible bool
	}{
		"fast-import":     {`printf 'reset refs/heads/site\nfrom %s\n' "$(git rev-parse main | tr 1-9a-f 0)" | git fast-import --quiet`, true},
		"filter-branch":   {`FILTER_BRANCH_SQUELCH_WARNING=1 git filter-branch --prune-empty --index-filter 'git rm -q --cached --ignore-unmatch index.html' -- --all`, true},
		"filter-repo":     {`git filter-repo --quiet --force --invert-paths --path index.html`, false},
		"git-filter-repo": {`git-filter-repo --quiet --force --invert-paths --path index.html`, false},
	} {
		t.Run(name, func(t *testing.T) {
			r := newClone(t)
			if !c.reversible {
				testrepos.Need(t, "git-filter-repo")
			}
			r.Sh("git switch -q --orphan site; add index.html secret; on main")
			tip, blob := r.Tip("site"), r.Tip("site:index.html")
			if !c.reversible && len(tip) > 40 {
				t.Skip("Debian's filter-repo knows only SHA-1")
			}
			said := r.Allows(r, c.script).Has("no other copy of refs/heads/site")
			if record := r.Records("refs/heads/site")[0]; record.Reversible != c.reversible || r.Tip("refs/heads/site") != "" {
				t.Errorf("%+v", record)
			}
			if c.reversible {
				r.Restores(tip)
			} else {
				said.Has("not reversible")
				r.Exits(1, "git", "cat-file", "-e", string(blob))
			}
		})
	}
}

func TestAFetchThatPrunesArchivesLosesNone(t *testing.T) {
	s := newScene(t, "")
	s.Sh("git update-ref refs/archive/t origin/t")
	for _, name := range []string{"refs/archive/t-2", "refs/archive/t"} {
		if s.Sh("git fetch -q --prune origin 'refs/archive/*:refs/archive/*'"); s.Tip(name) != s.Tip("origin/t") {
			t.Fatalf("want %s in:\n%s", name, s.Refs())
		}
	}
}
