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
// are the tips that make each of the branch's edits which its target lacks. others holds their commits, and selves the
// position of each branch's own tip, which is left out.
//
// Landing every branch in every other would take time in the square of their number.
func (s *Search) Carriers(
	ctx context.Context, branches []*landing.Branch, selves []int, others *landing.Target, outside *graph.Outside,
) [][]int {
	ix, carriers := &index{Search: s, target: others}, make([][]int, len(branches))
	ix.readAhead(ctx, branches, ix.readTarget)
	searches := s.branches(branches)
	// A broken object elsewhere only makes the search miss.
	s.each(len(branches), func(i int) (err error) {
		carriers[i], err = searches[i].carriers(ctx, ix.finder(), outside, selves[i])
		return err
	})
	return carriers
}

func (b *branch) carriers(ctx context.Context, others finder, outside *graph.Outside, self int) ([]int, error) {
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
		last := edits[change.Path][len(edits[change.Path])-1]
		elsewhere, err := b.makersOf(ctx, others, change, last, moves)
		if err != nil {
			return nil, err
		}
		inTarget, err := b.find.sameEditOrLast(ctx, change, *last.Change)
		if err != nil {
			return nil, err
		}
		if len(inTarget) == 0 {
			lacking++
		}
		for _, tip := range outside.Tips(elsewhere...) {
			made[tip]++
			if len(inTarget) == 0 {
				needed[tip]++
			}
		}
		maps.DeleteFunc(made, func(tip, _ int) bool { return tip == self || needed[tip] < lacking })
		if len(made) == 0 && lacking > 0 {
			return nil, nil
		}
	}
	return slices.SortedFunc(maps.Keys(made), func(a, b int) int { return cmp.Or(made[b]-made[a], a-b) }), nil
}

// makersOf offers the commits of other branches that may hold a net change. last is the branch's last change of that
// file, and moves says that the branch deletes some file.
func (b *branch) makersOf(ctx context.Context, others finder, net object.Change, last landing.Change, moves bool) ([]*graph.Node, error) {
	names, err := b.Names(ctx, net.Path)
	if err != nil {
		return nil, err
	}
	others.elsewhere[net.Path] = slices.Concat(names, b.find.elsewhere[net.Path])
	commits, err := others.sameEditOrLast(ctx, net, *last.Change)
	if err != nil {
		return nil, err
	}
	if moves && !object.Exists(net.Old) {
		// A file that the branch has moved holds the target's edits too, once the branch is rebased.
		for _, other := range others.target.Changes(net.Path) {
			commits = append(commits, other.Commit)
		}
	}
	// Another branch may share that very commit. If it is a merge, no lookup would find it.
	return append(commits, last.Commit), nil
}

// sameEditOrLast offers the commits that make a branch's net change of a file, as a squash does, or its last one, as a rebase does.
func (f finder) sameEditOrLast(ctx context.Context, net, last object.Change) ([]*graph.Node, error) {
	squashes, err := f.sameEdit(ctx, net)
	if err != nil {
		return nil, err
	}
	picks, err := f.sameEdit(ctx, last)
	return slices.Concat(squashes, picks), err
}
