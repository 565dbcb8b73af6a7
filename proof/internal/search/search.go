// Package search looks for the commits in which branches have landed. Comparing every run with every commit would take
// minutes, so it offers package landing only the likely ones. It may miss. It has no way to say yes.
package search

import (
	"context"
	"errors"
	"hash/maphash"
	"time"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/landing"
	"guard.example/guard/proof/internal/object"
	"guard.example/guard/proof/internal/tree"
)

// Search serves any number of targets, and remembers the sums of the blobs that it has read.
type Search struct {
	trees *tree.Store
	seed  maphash.Seed
	sums  map[object.ID]uint64
	// indexes holds one for each target that has been searched.
	indexes map[*landing.Target]*index
}

// New returns a search that has read nothing yet.
func New(trees *tree.Store) *Search {
	return &Search{trees: trees, seed: maphash.MakeSeed(), sums: map[object.ID]uint64{}, indexes: map[*landing.Target]*index{}}
}

func (s *Search) index(target *landing.Target) *index {
	if s.indexes[target] == nil {
		s.indexes[target] = newIndex(s, target)
	}
	return s.indexes[target]
}

// Forget frees what is known of a target that will not be searched again.
func (s *Search) Forget(target *landing.Target) { delete(s.indexes, target) }

func (s *Search) branch(b *landing.Branch) *branch {
	return &branch{Branch: b, index: s.index(b.Target), stuck: make([]bool, b.Len()+1), tried: map[*graph.Node]bool{}}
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
	ix := s.index(target)
	ix.readAhead(ctx, branches, ix.readTarget)
	if len(branches) <= fewBranches {
		// Most squashes leave some file exactly as the branch has it, and are found without the target's blobs.
		_ = ix.inTurns(ctx, branches, (*branch).landExactly) // What fails here fails again below.
	}
	ix.readAhead(ctx, branches, ix.readVersions)
	failures := ix.inTurns(ctx, branches, (*branch).land)
	for i, b := range branches {
		if errors.Is(failures[i], errTurnIsOver) {
			failures[i] = ix.try(ctx, b, (*branch).land)
		}
	}
	return failures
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
	err := land(ix.branch(b), ctx)
	for b.Landing() == nil && b.Next() > 0 {
		b.Retract()
	}
	return err
}
