package search

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/landing"
	"guard.example/guard/proof/internal/object"
)

// Carriers returns, for each branch, the positions of the tips in which it may have landed, the likeliest first. Those
// are the tips that make each of the branch's edits which its target lacks. others holds their commits.
//
// Landing every branch in every other would take time in the square of their number.
func (s *Search) Carriers(ctx context.Context, branches []*landing.Branch, others *landing.Target, outside *graph.Outside) [][]int {
	ix, carriers := newIndex(s, others), make([][]int, len(branches))
	ix.readAhead(ctx, branches, ix.readTarget)
	for i, b := range branches {
		carriers[i], _ = s.branch(b).carriers(ctx, ix, outside) // A broken object elsewhere only makes the search miss.
	}
	return carriers
}

func (b *branch) carriers(ctx context.Context, others *index, outside *graph.Outside) ([]int, error) {
	r, err := b.whole(ctx)
	if err != nil {
		return nil, err
	}
	edits, err := b.singleChanges(ctx)
	if err != nil {
		return nil, err
	}
	// made counts the edits that each tip makes, and needed those of them that the target lacks.
	made, needed, lacking := map[int]int{}, map[int]int{}, 0
	changes := r.all()
	moves := slices.ContainsFunc(changes, func(c object.Change) bool { return !object.Exists(c.New) })
	for _, change := range changes {
		names, err := b.Names(ctx, change.Path)
		if err != nil {
			return nil, err
		}
		others.alsoLookAt(change.Path, names)
		elsewhere, err := others.sameEditOrLast(ctx, change, edits[change.Path])
		if err != nil {
			return nil, err
		}
		if moves && !object.Exists(change.Old) {
			// A file that the branch has moved holds the target's edits too, once the branch is rebased.
			for _, other := range others.target.Changes(change.Path) {
				elsewhere = append(elsewhere, other.Commit)
			}
		}
		inTarget, err := b.index.sameEditOrLast(ctx, change, edits[change.Path])
		if err != nil {
			return nil, err
		}
		if len(inTarget) == 0 {
			lacking++
		}
		for _, tip := range outside.Tips(elsewhere...) {
			if made[tip]++; len(inTarget) == 0 {
				needed[tip]++
			}
		}
		if maps.DeleteFunc(made, func(tip, _ int) bool { return needed[tip] < lacking }); len(made) == 0 && lacking > 0 {
			return nil, nil
		}
	}
	return slices.SortedFunc(maps.Keys(made), func(a, b int) int { return cmp.Or(made[b]-made[a], a-b) }), nil
}

// sameEditOrLast offers the commits that make a branch's net change of a file, as a squash does, or its last one, as a rebase does.
func (ix *index) sameEditOrLast(ctx context.Context, net object.Change, edits []object.Change) ([]*graph.Node, error) {
	squashes, err := ix.sameEdit(ctx, net)
	if err != nil {
		return nil, err
	}
	picks, err := ix.sameEdit(ctx, edits[len(edits)-1])
	return slices.Concat(squashes, picks), err
}
