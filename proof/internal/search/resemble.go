package search

import (
	"cmp"
	"context"
	"slices"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/landing"
	"guard.example/guard/proof/internal/lines"
	"guard.example/guard/proof/internal/object"
	"guard.example/guard/proof/internal/tree"
)

// Resemblance is a commit of the target that changes much the same files as a branch.
type Resemblance struct {
	Commit *graph.Node
	// Lines is the share of their changed lines that the two have in common, from 0 to 1.
	Lines float64
	// Rival says that the branch adds lines and the commit none of them, although it may replace the same old ones.
	Rival bool
	paths float64
}

// Resembling compares each branch with at most so many commits of its target, and returns them, the most alike first.
// A branch that cannot be read resembles none.
func (s *Search) Resembling(ctx context.Context, branches []*landing.Branch, most int) [][]Resemblance {
	searches, alike := s.branches(branches), make([][]Resemblance, len(branches))
	s.each(len(branches), func(i int) (err error) {
		alike[i], err = searches[i].resembling(ctx, most)
		return err
	})
	return alike
}

// mostCompared is how many files of a large branch stand for all.
const mostCompared = 16

func (b *branch) resembling(ctx context.Context, most int) ([]Resemblance, error) {
	r, err := b.whole(ctx)
	if err != nil {
		return nil, err
	}
	found, err := b.onSamePaths(ctx, r)
	if len(found) == 0 || err != nil {
		return nil, err
	}
	found = found[:min(len(found), most)]
	compared := r.latest(mostCompared)
	own, err := b.find.trees.NetDelta(ctx, compared)
	if err != nil {
		return nil, err
	}
	paths := r.order
	if len(compared) < len(r.all()) {
		paths = tree.PathsOf(compared)
	}
	names, err := b.Names(ctx, paths...)
	if err != nil {
		return nil, err
	}
	for i, f := range found {
		diff, err := b.find.trees.Diff(ctx, tree.Own(f.Commit))
		if err != nil {
			return nil, err
		}
		// Reading every file of a large commit would cost more than the answer is worth.
		diff = slices.DeleteFunc(slices.Clone(diff), func(c object.Change) bool { return !slices.Contains(names, c.Path) })
		theirs, err := b.find.trees.NetDelta(ctx, diff)
		if err != nil {
			return nil, err
		}
		found[i].Lines, found[i].Rival = shareInCommon(own, theirs)
	}
	slices.SortStableFunc(found, func(a, b Resemblance) int { return cmp.Compare(b.Lines, a.Lines) })
	return found, nil
}

// onSamePaths returns the commits that change at least half of a run's files. Those that change little else come first.
func (b *branch) onSamePaths(ctx context.Context, r *run) ([]Resemblance, error) {
	changes, shared := r.all(), map[*graph.Node]int{}
	var commits []*graph.Node
	for _, change := range changes {
		changing, err := b.find.soonAfter(ctx, r.mergeBase, change.Path)
		if err != nil {
			return nil, err
		}
		for _, commit := range changing {
			shared[commit]++
			if shared[commit] == (len(changes)+1)/2 {
				commits = append(commits, commit)
			}
		}
	}
	slices.SortFunc(commits, graph.OldestFirst)
	diffs, err := b.find.trees.CommitDiffs(ctx, commits, nil)
	if err != nil {
		return nil, err
	}
	found := make([]Resemblance, len(commits))
	for i, commit := range commits {
		found[i] = Resemblance{Commit: commit, paths: float64(shared[commit]) / float64(len(changes)+len(diffs[i]))}
	}
	slices.SortStableFunc(found, func(a, b Resemblance) int { return cmp.Compare(b.paths, a.paths) })
	return found, nil
}

func shareInCommon(own, theirs lines.Delta) (share float64, rival bool) {
	added := lines.Common(own.Added, theirs.Added)
	all := own.Removed.Distinct() + own.Added.Distinct() + theirs.Removed.Distinct() + theirs.Added.Distinct()
	return float64(2*(added+lines.Common(own.Removed, theirs.Removed))) / float64(max(1, all)), len(own.Added) > 0 && added == 0
}
