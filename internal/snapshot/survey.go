package snapshot

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"guard.example/guard/internal/fspath"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/state"
)

// This file asks git which paths hold work.

// surveyed is what git says of one work tree.
type surveyed struct {
	tree git.WorkTree
	git.Status
	err error
	// unasked is set for a work tree that the look passes over.
	unasked bool
}

// parallelSurveys bounds the memory of a clone with many work trees.
const parallelSurveys = 4

// survey passes over the work trees whose directories are gone.
func (l *look) survey(ctx context.Context) []surveyed {
	var found []surveyed
	for _, tree := range l.new.Layout.Trees {
		if info, err := os.Stat(string(tree.Path)); err == nil && info.IsDir() {
			found = append(found, surveyed{tree: tree.forGit(), unasked: l.request.oneTree && tree.Path != Path(l.at.Top)})
		}
	}
	var group errgroup.Group
	group.SetLimit(parallelSurveys)
	for i := range found {
		if found[i].unasked {
			continue
		}
		group.Go(func() error {
			found[i].Status, found[i].err = l.status(ctx, found[i].tree)
			return nil
		})
	}
	_ = group.Wait() // Each has its own error.
	return found
}

func (l *look) status(ctx context.Context, tree git.WorkTree) (git.Status, error) {
	// A home directory under git has a whole life's files untracked.
	opts := git.StatusOptions{Ignored: l.overlapsSubtree(tree.Path), TrackedOnly: l.isHome(tree.Path)}
	if l.request.purpose != forPreview {
		opts.Cache = l.dir.Path(indexesDir + "/" + state.Name(tree.GitDir, tree.Path))
	}
	if l.request.Foreign {
		opts.Unfiltered = l.new.Layout.Filters
	}
	status, err := l.store.git.Uncommitted(ctx, tree, opts)
	if err != nil {
		return status, err
	}
	status.Ignored = slices.DeleteFunc(status.Ignored, func(path string) bool { return !l.reaches(filepath.Join(tree.Path, path)) })
	if !opts.Ignored {
		status.Ignored = l.namedIgnored(ctx, tree, status)
	}
	return status, nil
}

func (l *look) isHome(top string) bool {
	home, err := filepath.EvalSymlinks(l.store.git.Env.Value("HOME"))
	return err == nil && fspath.Within(home, top)
}

// overlapsSubtree reports whether the command may reach files of a work tree that it does not name.
func (l *look) overlapsSubtree(top string) bool {
	return slices.ContainsFunc(l.request.Subtrees, func(path string) bool { return fspath.Within(path, top) || fspath.Within(top, path) })
}

func (l *look) reaches(absolute string) bool {
	return slices.Contains(l.request.Paths, absolute) || l.inSubtree(absolute)
}

func (l *look) inSubtree(absolute string) bool {
	return slices.ContainsFunc(l.request.Subtrees, func(path string) bool { return fspath.Within(absolute, path) })
}

// namedIgnored returns the ignored files outside ignored directories that the command names. That is far quicker to
// ask than for all of them.
func (l *look) namedIgnored(ctx context.Context, tree git.WorkTree, status git.Status) []string {
	var files, asked []string
	for _, absolute := range l.request.Paths {
		path, inside := strings.CutPrefix(absolute, tree.Path+"/")
		stamp := git.StampOf(absolute)
		if !inside || stamp == (git.Stamp{}) || stamp.Mode.IsDir() || fspath.Within(path, ".git") ||
			slices.ContainsFunc(status.Changes, func(c git.Change) bool { return c.Path == path }) ||
			slices.ContainsFunc(status.Submodules, func(dir string) bool { return fspath.Within(path, dir) }) {
			continue
		}
		files = append(files, path)
		asked = append(asked, path)
		if filepath.Dir(path) != "." {
			asked = append(asked, filepath.Dir(path))
		}
	}
	if len(files) == 0 {
		return nil
	}
	ignored, err := l.store.git.IgnoredPaths(ctx, tree, asked)
	if err != nil {
		return files // When in doubt, keep more.
	}
	return slices.DeleteFunc(files, func(path string) bool { return !ignored[path] || ignored[filepath.Dir(path)] })
}

// nested returns the repositories inside the work trees that the command may reach without naming them.
func (l *look) nested(found []surveyed) (locations []git.Location) {
	for _, s := range found {
		for _, path := range slices.Concat(s.Nested, s.Submodules, s.IgnoredDirs) {
			if dir := filepath.Join(s.tree.Path, path); l.inSubtree(dir) {
				locations = append(locations, ClonesUnder(dir)...)
			}
		}
	}
	return locations
}

// The search for clones that a command does not name ends here. A tree of packages can have a million directories.
const maxSearchDepth, maxSearchDirs = 3, 500

// ClonesUnder returns the work trees at a directory, or a little way under it.
func ClonesUnder(root string) (found []git.Location) {
	level, left := []string{root}, maxSearchDirs
	for depth := 0; len(level) > 0; depth++ {
		var next []string
		for _, dir := range level {
			if at, isClone := git.LocateAt(dir); isClone {
				found = append(found, at)
			} else if left--; left > 0 && depth < maxSearchDepth {
				next = append(next, subdirectories(dir)...)
			}
		}
		level = next[:min(len(next), 4*maxSearchDirs)]
	}
	return found
}

func subdirectories(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir) // What cannot be read, the command cannot remove either.
	for _, entry := range entries {
		if entry.IsDir() {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// fewestFirst orders untracked paths so that a flood in one directory, such as a build's, comes after all the others.
func fewestFirst(paths []string) {
	top := func(path string) string { return path[:max(strings.IndexByte(path, '/'), 0)] }
	counts := map[string]int{}
	for _, path := range paths {
		counts[top(path)]++
	}
	slices.SortStableFunc(paths, func(a, b string) int { return cmp.Compare(counts[top(a)], counts[top(b)]) })
}
