package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard.example/guard/install/internal/repos"
	"guard.example/guard/install/internal/verify"
	"guard.example/guard/internal/fspath"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/shim"
	"guard.example/guard/internal/state"
)

// serverTree is what lies at or under a server's path.
type serverTree struct {
	repos.Opener
	// root is the server's real path, and dirs are the repositories that the target covers.
	root string
	dirs []string
	// skipped are the others. People may push to them all the same, so each report names them.
	skipped Coverage
}

// find fails unless there is a repository to cover.
func (s Server) find(ctx context.Context) (*serverTree, error) {
	release, err := s.Git.Version(ctx)
	if err != nil {
		return nil, err
	}
	root, err := repos.RealDir(s.Path)
	if err != nil {
		return nil, err
	}
	found, err := repos.Find(ctx, root)
	if err != nil {
		return nil, err
	}
	for _, dir := range found {
		found = append(found, repos.Nested(dir)...)
	}
	found = with(found)
	tree := &serverTree{Opener: repos.Opener{Git: s.Git, Release: release}, root: root}
	var inForge error
	for _, dir := range found {
		if instance := s.guardedForge(dir); instance != nil {
			inForge = cmp.Or(inForge, belongsToForge(dir, instance))
			tree.skip(instance.Root, InForge, "it "+useForge(instance))
		} else if filepath.Base(dir) == ".git" {
			tree.addDotGit(ctx, dir, found)
		} else {
			tree.dirs = append(tree.dirs, dir)
		}
	}
	if len(tree.dirs) == 0 {
		return nil, cmp.Or(ctx.Err(), inForge, errors.New("there is no bare repository in "+root))
	}
	return tree, ctx.Err()
}

// addDotGit takes a .git for a server's if it is bare and nobody works in it. found is all that the tree holds.
func (t *serverTree) addDotGit(ctx context.Context, path string, found []string) {
	top := filepath.Dir(path)
	if target := leadsTo(path); target != path {
		// A linked work tree or a submodule is part of a repository that has a line of its own.
		if !fspath.Within(target, without(found, path)...) {
			t.skip(top, Elsewhere, "its .git leads to "+target+"; guard that repository")
		}
		return
	}
	switch repo, err := t.Open(ctx, path); {
	case err != nil:
		t.skip(top, Unreadable, fmt.Sprintf("cannot tell whether it is bare: %v", err))
	case !repo.Bare() || isWorkedIn(repo):
		t.skip(top, HasWorkTree, "it has a work tree; guard it as a clone, with guard install there")
	default:
		t.dirs = append(t.dirs, path)
	}
}

// leadsTo returns the real path of the git directory that a .git is, links to or names.
func leadsTo(dotGit string) string {
	if content, err := os.ReadFile(dotGit); err == nil {
		if target, ok := strings.CutPrefix(string(content), "gitdir: "); ok {
			dotGit = fspath.Abs(filepath.Dir(dotGit), strings.TrimSpace(target))
		}
	}
	return fspath.Resolve(dotGit)
}

// isWorkedIn tells a developer's bare clone with work trees from a server's repository that deploys into one.
func isWorkedIn(repo *git.Repo) bool {
	linked, _ := os.ReadDir(filepath.Join(repo.CommonDir, "worktrees"))
	role := readRecord(state.In(repo.CommonDir)).Role
	return len(linked) > 0 && (role == shim.Clone || role == "" && !expectsPushes(repo))
}

func (t *serverTree) skip(subject string, code SkipCode, why string) {
	if !slices.ContainsFunc(t.skipped, func(c Check) bool { return c.Subject == subject }) {
		t.skipped = append(t.skipped, Check{Subject: subject, Aspect: verify.Repository, Skipped: code, Note: why})
	}
}

// notes returns a change without steps for each repository that is skipped.
func (t *serverTree) notes() (changes []Change) {
	for _, check := range t.skipped {
		note := fmt.Sprintf("skipped %s: %s", check.Subject, check.Note)
		changes = append(changes, Change{Subject: check.Subject, Steps: []Step{}, Notes: []string{note}})
	}
	return changes
}
