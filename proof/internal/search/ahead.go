package search

import (
	"context"
	"maps"
	"slices"
	"time"

	"guard.example/guard/proof/internal/landing"
	"guard.example/guard/proof/internal/object"
	"guard.example/guard/proof/internal/tree"
)

// manyDiffs of the branches mostly change so many paths that all diffs of the target are needed too.
const manyDiffs = 1024

// readAhead reads in batches what the branches that have not landed yet are going to need. It only saves time: it
// leaves half of the time to the branches, and what fails here fails again in the one branch that needs it.
func (ix *index) readAhead(ctx context.Context, branches []*landing.Branch, read func(context.Context, [][]object.Change) error) {
	if deadline, limited := ctx.Deadline(); limited && len(branches) > 1 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Until(deadline)/2)
		defer cancel()
	}
	var pairs []tree.Pair
	seen := map[tree.Pair]bool{}
	for _, b := range branches {
		if !ix.isOpen(b) {
			continue
		}
		for pair := range b.Diffs {
			if !seen[pair] {
				seen[pair] = true
				pairs = append(pairs, pair)
			}
		}
	}
	own := len(pairs)
	// In one batch git unpacks each tree once. A much longer history is not worth the guess.
	if own > manyDiffs && ix.target.Size() < 2*own && !ix.target.IsRead() {
		pairs = slices.AppendSeq(pairs, ix.target.AllDiffs)
	}
	if diffs, err := ix.trees.Diffs(ctx, pairs, nil); err == nil {
		_ = read(ctx, diffs[:own])
	}
}

// readTarget reads what the target does to the paths of the diffs.
func (ix *index) readTarget(ctx context.Context, diffs [][]object.Change) error {
	paths := map[object.Path]bool{}
	for _, diff := range diffs {
		for _, change := range diff {
			paths[change.Path] = true
		}
	}
	return ix.target.Read(ctx, slices.Sorted(maps.Keys(paths)))
}

// readVersions reads the sums of the changed files, and of the target's versions of them.
// It goes path by path, which is the order in which git unpacks deltas fastest.
func (ix *index) readVersions(ctx context.Context, diffs [][]object.Change) error {
	byPath := map[object.Path][]object.File{}
	for _, diff := range diffs {
		for _, change := range diff {
			if editsLines(change) {
				byPath[change.Path] = append(byPath[change.Path], change.New, change.Old)
			}
		}
	}
	var files []object.File
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		if changes := ix.target.Changes(path); len(changes) > 0 {
			files = append(append(files, versions(changes)...), byPath[path]...)
		}
	}
	return ix.trees.ReadSums(ctx, files)
}
