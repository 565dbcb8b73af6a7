package landing

import (
	"context"
	"slices"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/lines"
	"guard.example/guard/proof/internal/list"
	"guard.example/guard/proof/internal/object"
	"guard.example/guard/proof/internal/tree"
)

// Target is one commit's history, as the place in which some branches may have landed.
// Its record of what happened to each path is whole, because the comparison relies on it.
type Target struct {
	graph *graph.Graph
	trees *tree.Store
	tip   *graph.Node
	// has holds the commits that need not land.
	has *graph.Reach
	// commits holds every commit of the target that some run may be unable to reach.
	commits     []*graph.Node
	holdsCommit map[*graph.Node]bool

	// changes holds what the commits do to each path, oldest first. Unless whole, only the paths in it have been read.
	changes map[object.Path][]Change
	whole   bool
	passes  int
	// movedTo holds the paths to which the commits rename each path.
	movedTo map[object.Path][]object.Path
	// merged holds the results of mergeAll.
	merged map[string]tree.Tree
	// chunks holds the results of changedChunks.
	chunks map[*graph.Node][]lines.Chunk
	// descendants are those of the merge base that was last asked about.
	ancestor    *graph.Node
	descendants graph.Set
}

// Change is what a commit of the target does to one path, against its first parent.
type Change struct {
	Commit *graph.Node
	*object.Change
}

// Open returns a target and a branch for each of the tips. Commits that one of excused reaches need not land.
func Open(g *graph.Graph, trees *tree.Store, target *graph.Node, excused, tips []*graph.Node) (*Target, []*Branch, error) {
	t := Among(g, trees, nil)
	t.tip, t.has = target, g.Reach(append([]*graph.Node{target}, excused...)...)
	branches := make([]*Branch, len(tips))
	for i, tip := range tips {
		var err error
		if branches[i], err = t.newBranch(tip); err != nil {
			return nil, nil, err
		}
	}
	// To learn that the target lacks a commit, the graph has read on until that commit reaches all that is unread.
	t.hold(slices.DeleteFunc(g.Since(target, belowAll(g, branches)), func(n *graph.Node) bool { return n.Shallow }))
	return t, branches, nil
}

// belowAll returns commits that every run of every branch reaches. Many branches have too few in common to look for them.
func belowAll(g *graph.Graph, branches []*Branch) graph.Set {
	const fewBranches = 16
	if len(branches) > fewBranches {
		return nil
	}
	var firsts []*graph.Node
	for _, b := range branches {
		if len(b.steps) > 0 {
			firsts = append(firsts, b.steps[0].commit)
		}
	}
	return g.CommonAncestors(firsts)
}

// Among returns a target that only tells what some commits do. It has no tip, and no branch can land in it.
func Among(g *graph.Graph, trees *tree.Store, commits []*graph.Node) *Target {
	t := &Target{
		graph: g, trees: trees, holdsCommit: map[*graph.Node]bool{}, chunks: map[*graph.Node][]lines.Chunk{},
		changes: map[object.Path][]Change{}, movedTo: map[object.Path][]object.Path{}, merged: map[string]tree.Tree{},
	}
	t.hold(commits)
	return t
}

func (t *Target) hold(commits []*graph.Node) {
	t.commits = commits
	for _, commit := range commits {
		t.holdsCommit[commit] = true
	}
}

// Tip returns the target's newest commit.
func (t *Target) Tip() *graph.Node { return t.tip }

// A diff that is limited to some paths is cheaper, up to a point: git matches each entry against every path.
const (
	fewPaths    = 48
	mostPasses  = 3
	manyCommits = 64
)

// Read reads in one batch what the target does to the paths.
func (t *Target) Read(ctx context.Context, paths []object.Path) error {
	if t.whole {
		return nil
	}
	paths = slices.DeleteFunc(list.Distinct(paths), func(path object.Path) bool {
		_, known := t.changes[path]
		return known
	})
	if len(paths) == 0 {
		return nil
	}
	whole := len(t.changes)+len(paths) > fewPaths || t.passes == mostPasses || len(t.commits) < manyCommits
	if whole {
		paths = nil
	}
	diffs, err := t.ownDiffs(ctx, t.commits, paths)
	if err != nil {
		return err
	}
	found := map[object.Path][]Change{}
	for i, diff := range diffs {
		for j, change := range diff {
			if whole || slices.Contains(paths, change.Path) {
				found[change.Path] = append(found[change.Path], Change{t.commits[i], &diff[j]})
			}
		}
	}
	for _, path := range paths {
		t.changes[path] = nil
	}
	for path, changes := range found {
		slices.SortFunc(changes, func(a, b Change) int { return graph.OldestFirst(a.Commit, b.Commit) })
		t.changes[path] = changes
	}
	t.whole, t.passes = whole, t.passes+1
	return nil
}

// ownDiffs returns the diff of each commit against its first parent. Given paths, it may leave out the others.
func (t *Target) ownDiffs(ctx context.Context, commits []*graph.Node, paths []object.Path) ([][]object.Change, error) {
	pairs := make([]tree.Pair, len(commits))
	for i, commit := range commits {
		pairs[i] = tree.Own(commit)
	}
	return t.trees.Diffs(ctx, pairs, paths)
}

// Changes returns what the target does to a path that has been read, oldest first.
func (t *Target) Changes(path object.Path) []Change { return t.changes[path] }

// Names returns the paths, and after them every name that the target gives to those files later on. All are read.
func (t *Target) Names(ctx context.Context, paths ...object.Path) ([]object.Path, error) {
	names := list.Distinct(paths)
	for followed := 0; followed < len(names); names = list.Distinct(names) {
		next := names[followed:]
		if err := t.Read(ctx, next); err != nil {
			return nil, err
		}
		followed = len(names)
		for _, path := range next {
			moved, err := t.newNames(ctx, path)
			if err != nil {
				return nil, err
			}
			names = append(names, moved...)
		}
	}
	return names, nil
}

func (t *Target) newNames(ctx context.Context, path object.Path) ([]object.Path, error) {
	names, known := t.movedTo[path]
	if known {
		return names, nil
	}
	for _, change := range t.changes[path] {
		if !object.Exists(change.New) {
			moved, err := t.trees.Follow(ctx, tree.Own(change.Commit), path)
			if err != nil {
				return nil, err
			}
			names = append(names, moved.Path)
		}
	}
	t.movedTo[path] = list.Distinct(names)
	return t.movedTo[path], nil
}

// buildsOn reports whether the commit is known to reach all the bases. nil is the parent of a root.
func (t *Target) buildsOn(commit *graph.Node, bases []*graph.Node) bool {
	return !slices.ContainsFunc(bases, func(base *graph.Node) bool {
		if t.ancestor != base { // The runs of a rebased branch all ask about the same one.
			t.ancestor, t.descendants = base, t.graph.Descendants(base)
		}
		return commit == nil || !t.descendants.Has(commit)
	})
}
