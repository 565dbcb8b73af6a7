package search

import (
	"context"
	"slices"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/object"
	"guard.example/guard/proof/internal/tree"
)

// run is the search's picture of consecutive steps: enough to look them up, and cheap to make longer.
type run struct {
	// end is the number of the step after it.
	end int
	// mergeBase is the newest commit of the target that it builds on, if there is one.
	mergeBase *graph.Node
	// net holds the change of each path from the run's base, and order the paths as they were changed, some repeatedly.
	net   map[object.Path]object.Change
	order []object.Path
	// commits holds the changes of the single commits, by path.
	commits map[object.Path][]object.Change
}

func newRun(start int) *run {
	return &run{end: start, net: map[object.Path]object.Change{}, commits: map[object.Path][]object.Change{}}
}

// extend adds the next step to the run.
func (b *branch) extend(ctx context.Context, r *run) error {
	step, err := b.Step(ctx, r.end)
	if err != nil {
		return err
	}
	for _, commit := range step.Side {
		changes, err := b.index.trees.Diff(ctx, tree.Own(commit))
		if err != nil {
			return err
		}
		for _, change := range changes {
			r.commits[change.Path] = append(r.commits[change.Path], change)
		}
	}
	if r.end++; len(step.MergeBases) > 0 {
		r.mergeBase = step.MergeBases[len(step.MergeBases)-1]
	}
	if step.MergesTarget {
		r.order = nil
		clear(r.net)
	}
	changes, err := b.index.trees.Diff(ctx, step.Change)
	for _, change := range changes {
		r.commits[change.Path], r.order = append(r.commits[change.Path], change), append(r.order, change.Path)
		if earlier, found := r.net[change.Path]; found {
			change.Old = earlier.Old
		}
		r.net[change.Path] = change
	}
	if err != nil {
		return err
	}
	return context.Cause(ctx)
}

// latest returns at most so many of the net changes, the latest first.
func (r *run) latest(most int) []object.Change {
	var changes []object.Change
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
func (r *run) all() []object.Change { return r.latest(len(r.net)) }

// samples returns some of the earliest net changes and some of the latest.
func (r *run) samples() []object.Change {
	changes := r.latest(probes)
	for _, path := range r.order[:min(len(r.order), probes)] {
		changes = append(changes, r.net[path])
	}
	return changes
}
