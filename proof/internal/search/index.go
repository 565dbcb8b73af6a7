package search

import (
	"context"
	"slices"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/landing"
	"guard.example/guard/proof/internal/memo"
	"guard.example/guard/proof/internal/object"
	"guard.example/guard/proof/internal/tree"
)

// index lists the commits of a target by what they do to each path. The searches of all branches share it.
type index struct {
	*Search
	target *landing.Target
	// The tables of each path are built on first use. byEdit takes every version of the file.
	byResult   memo.Map[object.Path, map[object.File][]*graph.Node]
	byEdit     memo.Map[object.Path, map[uint64][]*graph.Node]
	knownNames memo.Map[object.Path, []object.Path]
	// hopeless holds the branches of which no cut can land.
	hopeless memo.Map[*landing.Branch, bool]
}

// names returns the paths under which the target changes a file.
func (ix *index) names(ctx context.Context, file object.Path) ([]object.Path, error) {
	return ix.knownNames.Get(file, func() ([]object.Path, error) {
		names, err := ix.target.Names(ctx, file)
		return slices.DeleteFunc(names, func(name object.Path) bool { return len(ix.target.Changes(name)) == 0 }), err
	})
}

// leaving returns the commits that change a path, and leave the file there.
func (ix *index) leaving(path object.Path, file object.File) []*graph.Node {
	commits, known := ix.byResult.Load(path)
	if !known {
		commits = ix.byResult.Store(path, table(ix.target.Changes(path), func(c object.Change) object.File { return c.New }))
	}
	return commits[file]
}

// editing returns the commits that add and remove the same lines at a path as the change does at its own.
func (ix *index) editing(ctx context.Context, path object.Path, change object.Change) ([]*graph.Node, error) {
	commits, err := ix.byEdit.Get(path, func() (map[uint64][]*graph.Node, error) {
		changes := ix.target.Changes(path)
		if err := ix.trees.ReadSums(ctx, append(versions(changes), change.Old, change.New)); err != nil {
			return nil, err
		}
		return table(changes, ix.trees.Fingerprint), nil
	})
	if err == nil {
		err = ix.trees.ReadSums(ctx, tree.FilesOf([]object.Change{change}))
	}
	return commits[ix.trees.Fingerprint(change)], err
}

func table[K comparable](changes []landing.Change, key func(object.Change) K) map[K][]*graph.Node {
	commits := make(map[K][]*graph.Node, len(changes))
	for _, c := range changes {
		k := key(*c.Change)
		commits[k] = append(commits[k], c.Commit)
	}
	return commits
}

// editsLines reports whether a replay could give anything but the change's own result.
func editsLines(c object.Change) bool { return object.Regular(c.Old, c.New) }

func versions(changes []landing.Change) []object.File {
	files := make([]object.File, 0, 2*len(changes))
	for _, c := range changes {
		files = append(files, c.Old, c.New)
	}
	return files
}
