// Package search looks for the commits in which branches have landed. Comparing every run with every commit would take
// minutes, so it offers package landing only the likely ones. It may miss. It has no way to say yes.
package search

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/landing"
	"guard.example/guard/proof/internal/list"
	"guard.example/guard/proof/internal/tree"
)

// Search serves any number of targets.
type Search struct {
	graph *graph.Graph
	trees *tree.Store
	// indexes holds one for each target that has been searched.
	indexes map[*landing.Target]*index
}

// New returns a search that has read nothing yet.
func New(g *graph.Graph, trees *tree.Store) *Search {
	return &Search{graph: g, trees: trees, indexes: map[*landing.Target]*index{}}
}

func (s *Search) index(target *landing.Target) *index {
	if s.indexes[target] == nil {
		s.indexes[target] = &index{Search: s, target: target}
	}
	return s.indexes[target]
}

// Forget frees what is known of a target that will not be searched again.
func (s *Search) Forget(target *landing.Target) { delete(s.indexes, target) }

const (
	// fewBranches is how many branches may all be found the cheap way. Among more, some will need the blobs anyway.
	fewBranches = 16
	// firstTurn is how long a branch is searched before the others have had their turn.
	firstTurn = 2 * time.Second
)

var errTurnIsOver = errors.New("the turn is over")

// Land lands as many of the branches as it can, each in its own target. It returns what kept it from finishing the search
// of some. One branch that is hard, or that lacks an object, does not hold up the others.
func (s *Search) Land(ctx context.Context, branches ...*landing.Branch) map[*landing.Branch]error {
	var indexes []*index
	byIndex := map[*index][]*landing.Branch{}
	for _, b := range branches {
		ix := s.index(b.Target)
		indexes = append(indexes, ix)
		byIndex[ix] = append(byIndex[ix], b)
	}
	indexes = list.Distinct(indexes)
	failures := make([]map[*landing.Branch]error, len(indexes))
	s.each(len(indexes), func(i int) error {
		failures[i] = indexes[i].land(ctx, byIndex[indexes[i]])
		return errors.Join(slices.Collect(maps.Values(failures[i]))...)
	})
	unfinished := map[*landing.Branch]error{}
	for _, some := range failures {
		maps.Copy(unfinished, some)
	}
	return unfinished
}

func (ix *index) land(ctx context.Context, branches []*landing.Branch) map[*landing.Branch]error {
	// Branches of about the same age ask about the same commits and files, which are then still at hand.
	slices.SortStableFunc(branches, landing.NewestFirst)
	ix.readAhead(ctx, branches, ix.readTarget)
	if len(branches) <= fewBranches {
		// Most squashes leave some file exactly as the branch has it, and are found without the target's blobs.
		_ = ix.inTurns(ctx, branches, (*branch).landExactly) // What fails here fails again below.
	}
	ix.readAhead(ctx, branches, ix.readVersions)
	failures := map[*landing.Branch]error{}
	for i, err := range ix.inTurns(ctx, branches, (*branch).land) {
		if errors.Is(err, errTurnIsOver) {
			err = ix.try(ctx, branches[i], (*branch).land)
		}
		if err != nil {
			failures[branches[i]] = err
		}
	}
	return failures
}

// isOpen reports whether a branch may yet land.
func (ix *index) isOpen(b *landing.Branch) bool {
	hopeless, _ := ix.hopeless.Load(b)
	return b.Len() > 0 && b.Landing() == nil && !hopeless
}

// strategy is one way to search a branch.
type strategy func(*branch, context.Context) error

func (ix *index) inTurns(ctx context.Context, branches []*landing.Branch, land strategy) []error {
	return ix.each(len(branches), func(i int) error {
		if len(branches) == 1 {
			return ix.try(ctx, branches[i], land)
		}
		turn, cancel := context.WithTimeoutCause(ctx, firstTurn, errTurnIsOver)
		defer cancel()
		return ix.try(turn, branches[i], land)
	})
}

func (ix *index) try(ctx context.Context, b *landing.Branch, land strategy) error {
	if !ix.isOpen(b) {
		return nil
	}
	defer b.Rest()
	err := land(ix.branch(b), ctx)
	for b.Landing() == nil && b.Next() > 0 {
		b.Retract()
	}
	return err
}
