package search

import (
	"context"
	"slices"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/landing"
	"guard.example/guard/proof/internal/object"
	"guard.example/guard/proof/internal/tree"
)

// run is the search's picture of consecutive steps: enough to look them up, and cheap to make longer.
type run struct {
	// start is the number of its first step, and end that of the step after it.
	start, end int
	base       tree.Tree
	// mergeBase is the newest commit of the target that it builds on, if there is one.
	mergeBase *graph.Node
	// net holds the change of each path from the run's base, and order the paths as they were changed, some repeatedly.
	net   map[object.Path]object.Change
	order []object.Path
	// deletes says that it has deleted a file of its base, which it may thus have renamed.
	deletes bool
	// every and sampled hold the results of all and samples, until the run is extended.
	every, sampled []object.Change
}

func newRun(start int) *run {
	return &run{start: start, end: start, net: map[object.Path]object.Change{}}
}

// extend adds the next step to the run.
func (b *branch) extend(ctx context.Context, r *run) error {
	step, err := b.Step(ctx, r.end)
	if err != nil {
		return err
	}
	if step.MergesTarget || r.end == r.start {
		r.base, r.order, r.deletes = step.Change.From, nil, false
		clear(r.net)
	}
	r.end++
	r.every, r.sampled = nil, nil
	if len(step.MergeBases) > 0 {
		r.mergeBase = step.MergeBases[len(step.MergeBases)-1]
	}
	changes, err := b.find.trees.Diff(ctx, step.Change)
	for _, change := range changes {
		r.order = append(r.order, change.Path)
		if earlier, found := r.net[change.Path]; found {
			change.Old = earlier.Old
		}
		r.net[change.Path], r.deletes = change, r.deletes || object.Exists(change.Old) && !object.Exists(change.New)
	}
	if err != nil {
		return err
	}
	return context.Cause(ctx)
}

// singleChanges returns the changes of the branch's single commits, by path.
func (b *branch) singleChanges(ctx context.Context) (map[object.Path][]landing.Change, error) {
	byPath := map[object.Path][]landing.Change{}
	note := func(commit *graph.Node, pair tree.Pair) error {
		changes, err := b.find.trees.Diff(ctx, pair)
		for i, change := range changes {
			byPath[change.Path] = append(byPath[change.Path], landing.Change{Commit: commit, Change: &changes[i]})
		}
		return err
	}
	for i := range b.Len() {
		step, err := b.Step(ctx, i)
		if err != nil {
			return nil, err
		}
		for _, commit := range step.Side {
			if err := note(commit, tree.Own(commit)); err != nil {
				return nil, err
			}
		}
		if err := note(step.Commit, step.Change); err != nil {
			return nil, err
		}
	}
	return byPath, nil
}

// latest returns at most so many of the net changes, the latest first.
func (r *run) latest(most int) []object.Change {
	changes := make([]object.Change, 0, most)
	seen := map[object.Path]bool{}
	for _, path := range slices.Backward(r.order) {
		if len(changes) == most {
			break
		}
		if change := r.net[path]; !seen[path] && change.Old != change.New {
			changes = append(changes, change)
		}
		seen[path] = true
	}
	return changes
}

// all returns every net change, the latest first.
func (r *run) all() []object.Change {
	if r.every == nil {
		r.every = r.latest(len(r.net))
	}
	return r.every
}

// samples returns some of the earliest net changes and some of the latest.
func (r *run) samples() []object.Change {
	if r.sampled == nil {
		r.sampled = r.latest(probes)
		for _, path := range r.order[:min(len(r.order), probes)] {
			r.sampled = append(r.sampled, r.net[path])
		}
	}
	return r.sampled
}
