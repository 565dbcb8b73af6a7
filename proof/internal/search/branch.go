package search

import (
	"context"
	"maps"
	"slices"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/landing"
	"guard.example/guard/proof/internal/list"
	"guard.example/guard/proof/internal/object"
)

// branch is the search of one branch.
type branch struct {
	*landing.Branch
	find finder
	// stuck marks the steps from which the rest of the branch is known not to land.
	stuck []bool
	// tried holds the commits with which the whole branch has been compared.
	tried map[*graph.Node]bool
	// lacked is the path that last ruled a commit out. What one commit lacks, the next mostly lacks too.
	lacked object.Path
}

func (ix *index) branch(b *landing.Branch) *branch {
	return &branch{Branch: b, find: ix.finder(), stuck: make([]bool, b.Len()+1), tried: map[*graph.Node]bool{}}
}

// branches starts a search of each branch in its own target.
func (s *Search) branches(of []*landing.Branch) []*branch {
	searches := make([]*branch, len(of))
	for i, b := range of {
		searches[i] = s.index(b.Target).branch(b)
	}
	return searches
}

// cut holds the runs that have landed so far. It is the branch itself, or a trial of it.
type cut interface {
	Next() int
	Land(ctx context.Context, end int, commit *graph.Node) (bool, error)
	Skip(ctx context.Context) (bool, error)
	Retract()
}

// whole returns the branch as a single run.
func (b *branch) whole(ctx context.Context) (*run, error) {
	r := newRun(0)
	for r.end < b.Len() {
		if err := b.extend(ctx, r); err != nil {
			return nil, err
		}
	}
	// Following the target's renames may take a pass over its history, which serves all the paths at once.
	if !b.IsRead() {
		if _, err := b.Names(ctx, slices.Sorted(maps.Keys(r.net))...); err != nil {
			return nil, err
		}
	}
	return r, b.find.followMerges(ctx, r)
}

// landExactly looks for a squash that leaves some file exactly as the branch has it.
func (b *branch) landExactly(ctx context.Context) error {
	r, err := b.whole(ctx)
	if err == nil && !b.targetLacks(r) {
		_, err = b.landWhole(ctx, r, b.find.sameResult)
	}
	return err
}

// land tries the likeliest ways first: a squash of the whole branch, a cut into runs that all land, and then the
// squashes in which the target had some of the edits already.
func (b *branch) land(ctx context.Context) error {
	r, err := b.whole(ctx)
	if err != nil || b.targetLacks(r) {
		return err
	}
	_, err = list.Any([]func() (bool, error){
		func() (bool, error) { return b.landWhole(ctx, r, b.find.sameEdit) },
		func() (bool, error) { return b.landInRuns(ctx) },
		func() (bool, error) { return b.landByPicks(ctx, r) },
		func() (bool, error) { return b.landByGuess(ctx, r) },
	}, func(way func() (bool, error)) (bool, error) { return way() })
	return err
}

func (b *branch) landWhole(ctx context.Context, r *run, look lookup) (bool, error) {
	candidates, err := b.candidates(ctx, r, r.all(), look)
	if err != nil {
		return false, err
	}
	return b.landWholeIn(ctx, r, candidates)
}

func (b *branch) landWholeIn(ctx context.Context, r *run, candidates []*graph.Node) (bool, error) {
	candidates = slices.DeleteFunc(candidates, func(commit *graph.Node) bool { return b.tried[commit] })
	for _, commit := range candidates {
		b.tried[commit] = true
	}
	return b.landIn(ctx, b.Branch, r, candidates)
}

// candidates returns the commits that look offers for some changes of a run, the oldest first.
func (b *branch) candidates(ctx context.Context, r *run, changes []object.Change, look lookup) ([]*graph.Node, error) {
	var candidates []*graph.Node
	for _, change := range changes {
		found, err := look(ctx, change)
		if err != nil {
			return nil, err
		}
		candidates = append(candidates, found...)
	}
	// Any other change would have led to the commit, wherever it has put the new files.
	onlyAdds := !slices.ContainsFunc(changes, func(c object.Change) bool { return object.Exists(c.Old) })
	if len(candidates) == 0 && len(changes) > 0 && onlyAdds && r.mergeBase != nil {
		if found, err := b.find.lookElsewhere(ctx, r.mergeBase, changes); err != nil {
			return nil, err
		} else if found {
			return b.candidates(ctx, r, changes, look)
		}
	}
	slices.SortFunc(candidates, graph.OldestFirst)
	return slices.Compact(candidates), nil
}

// landIn lands the run in the first of the candidates that the comparison accepts.
func (b *branch) landIn(ctx context.Context, c cut, r *run, candidates []*graph.Node) (bool, error) {
	return list.Any(candidates, func(commit *graph.Node) (bool, error) {
		if lacks, err := b.plainlyLacks(ctx, r, commit); lacks || err != nil {
			return false, err
		}
		return c.Land(ctx, r.end, commit)
	})
}

// probes is how many of a partial run's paths are looked up. A landing changes nearly all of them.
const probes = 4

// longerRuns is how much longer a run is tried, once a shorter one has landed and led nowhere.
// Without a bound, refusing a long rebase takes time in the square of its length.
const longerRuns = 128

// landInRuns looks for a cut in which every run lands. Most branches have none, although their first runs may land, and
// a trial finds that out without the dear conditions. In a long branch it would give up on longer runs too soon.
func (b *branch) landInRuns(ctx context.Context) (bool, error) {
	if b.Len() <= longerRuns {
		if may, err := b.landRest(ctx, b.Trial()); !may {
			return false, err
		}
	}
	return b.landRest(ctx, b.Branch)
}

// landRest looks for a cut of the steps from the next one on.
func (b *branch) landRest(ctx context.Context, c cut) (bool, error) {
	start := c.Next()
	if start == b.Len() || b.stuck[start] {
		return start == b.Len(), nil
	}
	if skipped, err := c.Skip(ctx); err != nil {
		return false, err
	} else if skipped {
		if done, err := b.goOnOrRetract(ctx, c); done || err != nil {
			return done, err
		}
	}
	for r, limit := newRun(start), b.Len(); r.end < limit; {
		if err := b.extend(ctx, r); err != nil {
			return false, err
		}
		if b.stuck[r.end] || start == 0 && r.end == b.Len() {
			continue
		}
		candidates, err := b.candidates(ctx, r, r.latest(probes), b.find.sameEdit)
		if err != nil {
			return false, err
		}
		if landed, err := b.landIn(ctx, c, r, candidates); err != nil {
			return false, err
		} else if landed {
			if done, err := b.goOnOrRetract(ctx, c); done || err != nil {
				return done, err
			}
		}
		if b.stuck[r.end] {
			limit = min(limit, r.end+longerRuns)
		}
	}
	b.stuck[start] = true
	return false, nil
}

// goOnOrRetract goes on after a run has landed, and takes that landing back if it leads nowhere.
func (b *branch) goOnOrRetract(ctx context.Context, c cut) (bool, error) {
	done, err := b.landRest(ctx, c)
	if !done {
		c.Retract()
	}
	return done, err
}
