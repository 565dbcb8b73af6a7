package landing

import (
	"context"
	"path"
	"slices"
	"sync"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/lines"
	"guard.example/guard/proof/internal/list"
	"guard.example/guard/proof/internal/memo"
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

	// reading guards the fields from here to passes.
	reading sync.RWMutex
	// changes holds what the commits do to each path, oldest first. Unless whole, only the paths in it have been read.
	changes map[object.Path][]Change
	whole   bool
	// fileNames holds the last part of each path in changes.
	fileNames map[string]bool
	passes    int
	// movedTo holds the paths to which the commits rename each path.
	movedTo memo.Map[object.Path, []object.Path]
	// merged holds the results of mergeAll, and deltas those of netDelta.
	merged memo.Map[string, tree.Tree]
	deltas memo.Map[*graph.Node, lines.Delta]
	// changed holds the latest results of changedLines.
	changed memo.Cache[[2]object.File, changedLines]
}

// Change is what a commit of the target does to one path, against its first parent.
type Change struct {
	Commit *graph.Node
	*object.Change
}

// Open returns a branch of one target for each of the tips. Commits that one of excused reaches need not land.
func Open(g *graph.Graph, trees *tree.Store, target *graph.Node, excused, tips []*graph.Node) ([]*Branch, error) {
	t := newTarget(g, trees, target, g.Reach(append([]*graph.Node{target}, excused...)...))
	branches := make([]*Branch, len(tips))
	for i, tip := range tips {
		var err error
		if branches[i], err = t.newBranch(tip); err != nil {
			return nil, err
		}
	}
	// To learn that the target lacks a commit, the graph has read on until that commit reaches all that is unread.
	t.hold(slices.DeleteFunc(g.Since(target, belowAll(g, branches)), func(n *graph.Node) bool { return n.Shallow }))
	return branches, nil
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
	t := newTarget(g, trees, nil, nil)
	t.hold(commits)
	return t
}

func newTarget(g *graph.Graph, trees *tree.Store, tip *graph.Node, has *graph.Reach) *Target {
	const mostLines = 1 << 18
	return &Target{
		graph: g, trees: trees, tip: tip, has: has, changes: map[object.Path][]Change{}, fileNames: map[string]bool{},
		changed: memo.Cache[[2]object.File, changedLines]{Most: mostLines},
	}
}

func (t *Target) hold(commits []*graph.Node) {
	t.commits, t.holdsCommit = commits, make(map[*graph.Node]bool, len(commits))
	for _, commit := range commits {
		t.holdsCommit[commit] = true
	}
}

// Tip returns the target's newest commit.
func (t *Target) Tip() *graph.Node { return t.tip }

// Size returns the number of commits.
func (t *Target) Size() int { return len(t.commits) }

// AllDiffs yields the diff of each commit.
func (t *Target) AllDiffs(yield func(tree.Pair) bool) {
	for _, commit := range t.commits {
		if !yield(tree.Own(commit)) {
			return
		}
	}
}

// A diff that is limited to some paths is cheaper, up to a point: git matches each entry against every path.
const (
	fewPaths    = 48
	mostPasses  = 3
	manyCommits = 64
)

// Read reads in one batch what the target does to the paths.
func (t *Target) Read(ctx context.Context, paths []object.Path) error {
	t.reading.RLock()
	paths = t.unread(paths)
	t.reading.RUnlock()
	if len(paths) == 0 {
		return nil
	}
	t.reading.Lock()
	defer t.reading.Unlock()
	// Another goroutine may have read them meanwhile.
	if paths = t.unread(paths); len(paths) == 0 {
		return nil
	}
	whole := len(t.changes)+len(paths) > fewPaths || t.passes == mostPasses || len(t.commits) < manyCommits
	if whole {
		paths = nil
	}
	diffs, err := t.trees.CommitDiffs(ctx, t.commits, paths)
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
	for file, changes := range found {
		slices.SortFunc(changes, func(a, b Change) int { return graph.OldestFirst(a.Commit, b.Commit) })
		t.changes[file] = changes
		t.fileNames[path.Base(string(file))] = true
	}
	t.whole, t.passes = whole, t.passes+1
	return nil
}

func (t *Target) unread(paths []object.Path) []object.Path {
	if t.whole {
		return nil
	}
	return slices.DeleteFunc(list.Distinct(paths), func(path object.Path) bool {
		_, known := t.changes[path]
		return known
	})
}

// Changes returns what the target does to a path that has been read, oldest first.
func (t *Target) Changes(path object.Path) []Change {
	t.reading.RLock()
	defer t.reading.RUnlock()
	return t.changes[path]
}

// IsRead reports whether all that the target does has been read, on every path.
func (t *Target) IsRead() bool {
	t.reading.RLock()
	defer t.reading.RUnlock()
	return t.whole
}

// NeverChanges reports whether the target is known to change no file of that name, in whichever directory.
func (t *Target) NeverChanges(file object.Path) bool {
	t.reading.RLock()
	defer t.reading.RUnlock()
	return t.whole && !t.fileNames[path.Base(string(file))]
}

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
	return t.movedTo.Get(path, func() ([]object.Path, error) {
		var names []object.Path
		for _, change := range t.Changes(path) {
			if !object.Exists(change.New) {
				moved, err := t.trees.Follow(ctx, tree.Own(change.Commit), path)
				if err != nil {
					return nil, err
				}
				names = append(names, moved.Path)
			}
		}
		return list.Distinct(names), nil
	})
}
