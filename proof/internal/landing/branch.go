package landing

import (
	"context"
	"slices"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/list"
	"guard.example/guard/proof/internal/object"
	"guard.example/guard/proof/internal/tree"
)

// Branch is what a target lacks of one tip, as steps along first parents, and how many of them are known to have landed.
type Branch struct {
	*Target
	last *graph.Node
	// Leased is set for a lease. It holds the commits that need not land, although those before them may have to.
	Leased map[*graph.Node]bool
	// steps are the oldest first. A branch that cannot be cut into runs has none, and never lands.
	steps []step
	// landed lists the runs that have landed, from the first step on, and lastLanding the latest landing on each path.
	landed      []landedRun
	lastLanding map[object.Path]*graph.Node
	// made is read when the fourth condition first needs it.
	made *contents
	// descendants are those of the merge base that was last asked about.
	ancestor    *graph.Node
	descendants graph.Set
}

// step is a commit on the branch's own line, with the side branches that it merges.
type step struct {
	// previous is the commit before it on the line, or nil at a root.
	commit, previous *graph.Node
	side             []*graph.Node
	// mergeBases are the commit's merge bases with the target, and mergesTarget says that they are not those of previous.
	mergeBases   []*graph.Node
	mergesTarget bool
}

func (s step) commits() []*graph.Node { return append(slices.Clip(s.side), s.commit) }

func (t *Target) newBranch(tip *graph.Node) (*Branch, error) {
	b := &Branch{Target: t, last: tip, lastLanding: map[object.Path]*graph.Node{}}
	line, fork, err := t.line(tip)
	if err != nil {
		return nil, err
	}
	seen := map[*graph.Node]bool{}
	last := step{commit: fork, mergeBases: list.Distinct([]*graph.Node{fork})}
	for _, commit := range slices.Backward(line) {
		if last, err = t.nextStep(last, commit, seen); err != nil {
			return nil, err
		}
		// In a shallow clone, what an edge commit changed is unknown, and so may be the base of two merge bases.
		if slices.ContainsFunc(last.commits(), func(n *graph.Node) bool { return n.Shallow }) || len(last.mergeBases) > 1 && t.graph.Shallow() {
			return &Branch{Target: t, last: tip}, nil
		}
		b.steps = append(b.steps, last)
	}
	return b, nil
}

// line returns the tip's own line of commits, newest first, and the commit of the target that it starts from.
// Where the target has a merge's first parent and lacks another, the line goes on through that one.
func (t *Target) line(tip *graph.Node) (line []*graph.Node, fork *graph.Node, err error) {
	for parents := []*graph.Node{tip}; len(parents) > 0; {
		var lacking *graph.Node
		for _, parent := range slices.Backward(parents) {
			if has, err := t.has.Has(parent); err != nil {
				return nil, nil, err
			} else if !has {
				lacking = parent
			}
		}
		if lacking == nil {
			return line, parents[0], nil
		}
		line, parents = append(line, lacking), lacking.Parents
	}
	return line, nil, nil
}

// nextStep returns the step of a commit. seen holds the commits of the steps before it.
func (t *Target) nextStep(last step, commit *graph.Node, seen map[*graph.Node]bool) (step, error) {
	s := step{commit: commit, previous: last.commit, mergeBases: last.mergeBases}
	seen[last.commit] = true
	var merged []*graph.Node
	commits, err := graph.Collect(commit, func(n *graph.Node) (bool, error) {
		if seen[n] {
			return true, nil
		}
		has, err := t.has.Has(n)
		seen[n] = true
		if has {
			merged = append(merged, n)
		}
		return has, err
	})
	if err != nil {
		return s, err
	}
	s.side = commits[1:]
	if len(merged) > 0 {
		s.mergeBases, err = t.graph.Newest(slices.Concat(last.mergeBases, merged))
		s.mergesTarget = slices.ContainsFunc(s.mergeBases, func(n *graph.Node) bool { return !slices.Contains(last.mergeBases, n) })
	}
	return s, err
}

// buildsOn reports whether the commit is known to reach all the bases. nil is the parent of a root.
func (b *Branch) buildsOn(commit *graph.Node, bases []*graph.Node) bool {
	return !slices.ContainsFunc(bases, func(base *graph.Node) bool { return commit == nil || !b.descendsFrom(commit, base) })
}

func (b *Branch) descendsFrom(commit, base *graph.Node) bool {
	if commit.ComesSoonAfter(base) {
		return true
	}
	if b.ancestor != base { // The runs of a rebased branch all ask about the same one.
		b.ancestor, b.descendants = base, b.graph.Descendants(base)
	}
	return b.descendants.Has(commit)
}

// Rest frees what comparisons have left behind. It is large, and thousands of branches may be open.
func (b *Branch) Rest() { b.made, b.ancestor, b.descendants = nil, nil, nil }

// NewestFirst orders branches by the dates of their last commits.
func NewestFirst(a, b *Branch) int { return graph.ReadOrder(a.last, b.last) }

// Len returns the number of steps.
func (b *Branch) Len() int { return len(b.steps) }

// Step describes a step to the search.
type Step struct {
	Commit *graph.Node
	// Change leads to the step's commit from the one before or, if MergesTarget, from its merge bases with the target.
	Change       tree.Pair
	MergesTarget bool
	// Side holds the commits of the side branches that the step merges, and MergeBases is empty for unrelated history.
	Side, MergeBases []*graph.Node
}

// Step returns the step with the given number, counted from 0.
func (b *Branch) Step(ctx context.Context, i int) (Step, error) {
	s := b.steps[i]
	from, err := b.base(ctx, b.steps[i:i+1])
	return Step{s.commit, tree.Pair{From: from, To: tree.Of(s.commit)}, s.mergesTarget, s.side, s.mergeBases}, err
}

// Diffs yields the diffs that a search of the branch starts with, so that those of many can be read in one batch.
func (b *Branch) Diffs(yield func(tree.Pair) bool) {
	for _, s := range b.steps {
		from := s.previous
		if s.mergesTarget {
			from = s.mergeBases[0]
		}
		if !yield(tree.Pair{From: tree.Of(from), To: tree.Of(s.commit)}) {
			return
		}
		for _, commit := range s.side {
			if !yield(tree.Own(commit)) {
				return
			}
		}
	}
}
