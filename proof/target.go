package proof

import (
	"context"
	"slices"
)

// target is one commit's history, as the place in which some tips are looked for.
type target struct {
	*search
	tips []*node
	// has holds the commits that need not land.
	has   *reach
	index *index
}

func (s *search) newTarget(ctx context.Context, tips []*node, tip *node, excused []*node) (*target, error) {
	t := &target{search: s, tips: tips, has: newReach(s.graph, append([]*node{tip}, excused...)...)}
	changes, err := t.lackingChanges(ctx, tips)
	if err != nil {
		return nil, err
	}
	paths := make([]Path, len(changes))
	for i, change := range changes {
		paths[i] = change.Path
	}
	t.index, err = s.newIndex(ctx, t.candidates(tip), distinct(paths))
	return t, err
}

// lackingChanges returns the changes of every commit that the tips reach and the target lacks. For a merge of the
// target, those are its differences from the target.
func (t *target) lackingChanges(ctx context.Context, tips []*node) ([]Change, error) {
	var lacking []*node
	seen := map[*node]bool{}
	for _, tip := range tips {
		walk(tip, func(n *node) bool {
			if seen[n] || t.has.has(n) {
				return false
			}
			seen[n], lacking = true, append(lacking, n)
			return true
		})
	}
	pairs := make([]Pair, len(lacking))
	for i, n := range lacking {
		if pairs[i] = ownPair(n); len(n.parents) > 1 && t.has.has(n.parents[1]) {
			pairs[i] = between(n.parents[1], n)
		}
	}
	if t.graph.err != nil {
		return nil, t.graph.err
	}
	err := t.readDiffs(ctx, pairs)
	var changes []Change
	for _, pair := range pairs {
		changes = append(changes, t.diffs[pair]...)
	}
	return changes, err
}

// candidates returns the target's commits in which a run could have landed. Every lacking commit is settled, and so
// reaches the graph's edge and all below it. For a single tip, what lies below its fork is left out too.
func (t *target) candidates(tip *node) []*node {
	below := newReach(t.graph)
	if fork := t.tips[0]; len(t.tips) == 1 {
		for fork != nil && !t.has.has(fork) {
			fork = fork.firstParent()
		}
		if fork != nil {
			below = newReach(t.graph, fork)
		}
	}
	var commits []*node
	seen := map[*node]bool{}
	walk(tip, func(n *node) bool {
		if _, isBelow := below.known(n, -1); isBelow || seen[n] || n.onEdge() {
			return false
		}
		seen[n] = true
		if !n.shallow {
			commits = append(commits, n)
		}
		return true
	})
	return commits
}

// fingerprint reads in one batch the blobs that the search for the tips will want.
func (t *target) fingerprint(ctx context.Context, tips []*node) error {
	changes, err := t.lackingChanges(ctx, tips)
	if err != nil {
		return err
	}
	return t.index.readSums(ctx, changes)
}

// each tries one way of landing on every tip, notes the landings, and returns the tips that are left.
func (t *target) each(
	ctx context.Context, tips []*node, landings map[*node]*node, land func(*branch, context.Context) (*node, error),
) ([]*node, error) {
	for _, tip := range tips {
		b := t.newBranch(tip)
		if b == nil {
			continue
		}
		landing, err := land(b, ctx)
		if err == nil {
			err = t.graph.err
		}
		if err != nil {
			return nil, err
		}
		landings[tip] = landing
	}
	return slices.DeleteFunc(slices.Clone(tips), func(tip *node) bool { return landings[tip] != nil }), nil
}
