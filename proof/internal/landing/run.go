package landing

import (
	"context"
	"slices"
	"strings"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/list"
	"guard.example/guard/proof/internal/object"
	"guard.example/guard/proof/internal/tree"
)

// run is consecutive steps of a branch, seen as one change.
type run struct {
	// net leads from the run's base to its last commit.
	net  tree.Pair
	last *graph.Node
	// mergeBases are those of the last commit with the target.
	mergeBases []*graph.Node
	// touched lists the paths that the run's commits change. Those that net changes count as touched too.
	touched []object.Path
	// commits are those between the base and the last one. If the run merges the target, they start before the run does.
	commits []*graph.Node
}

// newRun returns the steps from start up to end, which is not among them.
func (b *Branch) newRun(ctx context.Context, start, end int) (run, error) {
	steps, last := b.steps[start:end], b.steps[end-1]
	base, err := b.base(ctx, steps)
	if err != nil {
		return run{}, err
	}
	r := run{net: tree.Pair{From: base, To: tree.Of(last.commit)}, last: last.commit, mergeBases: last.mergeBases, commits: commitsOf(steps)}
	for _, commit := range r.commits {
		_, changes, err := b.ownChanges(ctx, commit)
		if err != nil {
			return run{}, err
		}
		r.touched = append(r.touched, tree.PathsOf(changes)...)
	}
	r.touched = list.Distinct(r.touched)
	if mergeTarget(steps) {
		r.commits = commitsOf(b.steps[:end])
	}
	return r, nil
}

func commitsOf(steps []step) []*graph.Node {
	var commits []*graph.Node
	for _, s := range steps {
		commits = append(commits, s.commits()...)
	}
	return commits
}

func mergeTarget(steps []step) bool {
	return slices.ContainsFunc(steps, func(s step) bool { return s.mergesTarget })
}

// base returns the commit before the steps or, if they merge the target, all their merge bases with it, merged.
func (t *Target) base(ctx context.Context, steps []step) (tree.Tree, error) {
	if mergeTarget(steps) {
		return t.mergeAll(ctx, steps[len(steps)-1].mergeBases)
	}
	return tree.Of(steps[0].previous), nil
}

// ownChanges returns what a commit changes: against its parent or, for a merge, the clean merge of its parents.
func (t *Target) ownChanges(ctx context.Context, commit *graph.Node) (tree.Pair, []object.Change, error) {
	parents := slices.Clone(commit.Parents)
	slices.Reverse(parents) // The first parent is usually the side that has changed less.
	before, err := t.mergeAll(ctx, parents)
	if err != nil {
		return tree.Pair{}, nil, err
	}
	pair := tree.Pair{From: before, To: tree.Of(commit)}
	changes, err := t.trees.Diff(ctx, pair)
	return pair, changes, err
}

// mergeAll merges commits one after the other, each time over their merge bases, which it merges likewise.
// git does the same for a criss-cross merge.
func (t *Target) mergeAll(ctx context.Context, commits []*graph.Node) (tree.Tree, error) {
	switch len(commits) {
	case 0:
		return tree.Tree{}, nil
	case 1:
		return tree.Of(commits[0]), nil
	}
	var key strings.Builder
	for _, commit := range commits {
		key.WriteString(string(commit.ID))
	}
	return t.merged.Get(key.String(), func() (tree.Tree, error) {
		return t.mergeLast(ctx, commits[:len(commits)-1], commits[len(commits)-1])
	})
}

func (t *Target) mergeLast(ctx context.Context, earlier []*graph.Node, last *graph.Node) (tree.Tree, error) {
	bases, err := t.graph.MergeBases(earlier, last)
	if err != nil {
		return tree.Tree{}, err
	}
	base, err := t.mergeAll(ctx, bases)
	if err != nil {
		return tree.Tree{}, err
	}
	ours, err := t.mergeAll(ctx, earlier)
	if err != nil {
		return tree.Tree{}, err
	}
	return t.trees.Merge(ctx, base, ours, tree.Of(last))
}
