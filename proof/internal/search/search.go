// Package search looks for the commits in which branches have landed. Comparing every run with every commit would take
// minutes, so it offers package landing only the likely ones. It may miss. It has no way to say yes.
package search

import (
	"cmp"
	"context"
	"errors"
	"hash/maphash"
	"slices"
	"time"

	"guard.example/guard/proof/internal/landing"
	"guard.example/guard/proof/internal/object"
	"guard.example/guard/proof/internal/tree"
)

// Search serves any number of targets, and remembers the sums of the blobs that it has read.
type Search struct {
	trees *tree.Store
	seed  maphash.Seed
	sums  map[object.ID]uint64
}

// New returns a search that has read nothing yet.
func New(trees *tree.Store) *Search {
	return &Search{trees: trees, seed: maphash.MakeSeed(), sums: map[object.ID]uint64{}}
}

const (
	// fewBranches is how many branches may all be found the cheap way. Among more, some will need the blobs anyway.
	fewBranches = 16
	// firstTurn is how long a branch is searched before the others have had their turn.
	firstTurn = 2 * time.Second
)

var errTurnIsOver = errors.New("the turn is over")

// Land lands as many of the branches as it can. It returns, for each, what kept it from finishing the search.
// One branch that is hard, or that lacks an object, does not hold up the others.
func (s *Search) Land(ctx context.Context, target *landing.Target, branches []*landing.Branch) []error {
	ix := newIndex(s, target)
	// Reading ahead only saves time. What fails here fails again in the branch that needs it.
	paths, _ := s.readDiffs(ctx, branches)
	_ = target.Read(ctx, paths)
	if len(branches) <= fewBranches {
		// Most squashes leave some file exactly as the branch has it, and are found without the target's blobs.
		_ = ix.inTurns(ctx, branches, (*branch).landExactly)
	}
	_ = ix.readAhead(ctx, branches)
	failures := ix.inTurns(ctx, branches, (*branch).land)
	for i, b := range branches {
		if errors.Is(failures[i], errTurnIsOver) {
			failures[i] = ix.try(ctx, b, (*branch).land)
		}
	}
	return failures
}

// readDiffs reads the changes of all the branches in one batch, and returns their paths.
func (s *Search) readDiffs(ctx context.Context, branches []*landing.Branch) ([]object.Path, error) {
	changes, err := s.changes(ctx, branches)
	paths := make([]object.Path, len(changes))
	for i, change := range changes {
		paths[i] = change.Path
	}
	return paths, err
}

// changes returns the changes of the branches that have not landed yet.
func (s *Search) changes(ctx context.Context, branches []*landing.Branch) ([]object.Change, error) {
	var pairs []tree.Pair
	for _, b := range branches {
		if b.Landing() == nil {
			pairs = append(pairs, b.Diffs()...)
		}
	}
	diffs, err := s.trees.Diffs(ctx, pairs, nil)
	return slices.Concat(diffs...), err
}

// strategy is one way to search a branch.
type strategy func(*branch, context.Context) error

func (ix *index) inTurns(ctx context.Context, branches []*landing.Branch, land strategy) []error {
	failures := make([]error, len(branches))
	for i, b := range branches {
		turn, cancel := ctx, func() {}
		if len(branches) > 1 {
			turn, cancel = context.WithTimeoutCause(ctx, firstTurn, errTurnIsOver)
		}
		failures[i] = ix.try(turn, b, land)
		cancel()
	}
	return failures
}

func (ix *index) try(ctx context.Context, b *landing.Branch, land strategy) error {
	if b.Len() == 0 || b.Landing() != nil {
		return nil
	}
	err := land(&branch{Branch: b, index: ix, stuck: make([]bool, b.Len()+1)}, ctx)
	for b.Landing() == nil && b.Next() > 0 {
		b.Retract()
	}
	return err
}

// readAhead reads in one batch the blobs that the search of the branches will want, in at most half of the time left.
// It goes path by path, which is the order in which git unpacks deltas fastest.
func (ix *index) readAhead(ctx context.Context, branches []*landing.Branch) error {
	if deadline, limited := ctx.Deadline(); limited && len(branches) > 1 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Until(deadline)/2)
		defer cancel()
	}
	changes, err := ix.changes(ctx, branches)
	if err != nil {
		return err
	}
	changes = slices.DeleteFunc(changes, func(c object.Change) bool { return !editsLines(c) || len(ix.target.Changes(c.Path)) == 0 })
	slices.SortStableFunc(changes, func(a, b object.Change) int { return cmp.Compare(a.Path, b.Path) })
	var files []object.File
	for i, change := range changes {
		if i == 0 || change.Path != changes[i-1].Path {
			files = append(files, versions(ix.target.Changes(change.Path))...)
		}
		files = append(files, change.New, change.Old)
	}
	return ix.readSums(ctx, files)
}
