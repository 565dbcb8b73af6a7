package search

import (
	"cmp"
	"context"
	"slices"
	"time"

	"guard.example/guard/proof/internal/landing"
	"guard.example/guard/proof/internal/list"
	"guard.example/guard/proof/internal/object"
	"guard.example/guard/proof/internal/tree"
)

// readAhead reads in batches what the branches that have not landed yet are going to need. It only saves time: it
// leaves half of the time to the branches, and what fails here fails again in the one branch that needs it.
func (ix *index) readAhead(ctx context.Context, branches []*landing.Branch, read func(context.Context, []object.Change) error) {
	if deadline, limited := ctx.Deadline(); limited && len(branches) > 1 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Until(deadline)/2)
		defer cancel()
	}
	var pairs []tree.Pair
	for _, b := range branches {
		if b.Landing() == nil {
			pairs = append(pairs, b.Diffs()...)
		}
	}
	if diffs, err := ix.trees.Diffs(ctx, list.Distinct(pairs), nil); err == nil {
		_ = read(ctx, slices.Concat(diffs...))
	}
}

// readTarget reads what the target does to the paths of the changes.
func (ix *index) readTarget(ctx context.Context, changes []object.Change) error {
	paths := make([]object.Path, len(changes))
	for i, change := range changes {
		paths[i] = change.Path
	}
	return ix.target.Read(ctx, paths)
}

// readVersions reads the sums of the changed files, and of the target's versions of them.
// It goes path by path, which is the order in which git unpacks deltas fastest.
func (ix *index) readVersions(ctx context.Context, changes []object.Change) error {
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
