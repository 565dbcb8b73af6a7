package search

import (
	"context"
	"slices"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/landing"
	"guard.example/guard/proof/internal/object"
)

// landByPicks tries the picks of the branch's single commits. Where they were picked out of order, the last is the landing.
func (b *branch) landByPicks(ctx context.Context, r *run) (bool, error) {
	edits, err := b.singleChanges(ctx)
	if err != nil {
		return false, err
	}
	return b.landWhole(ctx, r, func(ctx context.Context, change object.Change) ([]*graph.Node, error) {
		var found []*graph.Node
		for _, edit := range edits[change.Path] {
			picks, err := b.find.sameEdit(ctx, *edit.Change)
			if err != nil {
				return nil, err
			}
			found = append(found, picks...)
		}
		return found, nil
	})
}

// Of the first few commits since a run's base to change one of its files, some are tried with no sign that they hold it.
const (
	firstFew = 64
	guesses  = 4
)

// landByGuess is the last resort, for a squash that makes only a part of each of its edits, because the target had
// the rest. It tries commits that change every file of the run whose edit the target shows nowhere.
func (b *branch) landByGuess(ctx context.Context, r *run) (bool, error) {
	var candidates []*graph.Node
	first := true
	for _, change := range r.all() {
		if found, err := b.find.sameEdit(ctx, change); err != nil {
			return false, err
		} else if len(found) > 0 {
			continue
		}
		commits, err := b.find.soonAfter(ctx, r.mergeBase, change.Path)
		if !first {
			commits = slices.DeleteFunc(commits, func(commit *graph.Node) bool { return !slices.Contains(candidates, commit) })
		}
		if len(commits) == 0 || err != nil {
			return false, err
		}
		candidates, first = commits, false
	}
	return b.landWholeIn(ctx, r, candidates[:min(len(candidates), guesses)])
}

// soonAfter returns the first few commits to change a file that are newer than the base, the oldest first.
func (f finder) soonAfter(ctx context.Context, base *graph.Node, file object.Path) ([]*graph.Node, error) {
	names, err := f.places(ctx, file)
	var commits []*graph.Node
	for _, name := range names {
		changes := f.target.Changes(name)
		if base != nil {
			byCommit := func(c landing.Change, n *graph.Node) int { return graph.OldestFirst(c.Commit, n) }
			at, isBase := slices.BinarySearchFunc(changes, base, byCommit)
			if isBase {
				at++
			}
			changes = changes[at:]
		}
		for _, change := range changes[:min(len(changes), firstFew)] {
			commits = append(commits, change.Commit)
		}
	}
	slices.SortFunc(commits, graph.OldestFirst)
	return slices.Compact(commits), err
}
