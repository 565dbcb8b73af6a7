package proof

import (
	"context"
	"slices"
	"sort"
)

// lookup offers changes of the target that may be the landing of the given one.
type lookup func(context.Context, Change) ([]indexedChange, error)

// land returns the earliest commit in which the run has landed, of those that find offers for its latest changes.
func (b *branch) land(ctx context.Context, r *run, changes int, find lookup) (*node, error) {
	var candidates []*node
	for change := range r.changes() {
		found, err := find(ctx, change)
		if err != nil {
			return nil, err
		}
		for _, c := range found {
			candidates = append(candidates, c.commit)
		}
		if changes--; changes == 0 {
			break
		}
	}
	slices.SortFunc(candidates, oldestFirst)
	for _, commit := range slices.Compact(candidates) {
		if landed, err := b.landedIn(ctx, r, commit); landed || err != nil {
			return commit, err
		}
	}
	return nil, nil
}

// ownEdits offers the picks of the run's single commits. Where they were picked out of order, the last pick is the landing.
func (b *branch) ownEdits(r *run) lookup {
	return func(ctx context.Context, change Change) ([]indexedChange, error) {
		versions := r.edits[change.Path].versions
		if len(versions) == 1 {
			return nil, nil // That is the change itself, which has been looked up.
		}
		var found []indexedChange
		for _, version := range versions {
			picks, err := b.index.sameEdit(ctx, version)
			if err != nil {
				return nil, err
			}
			found = append(found, picks...)
		}
		return found, nil
	}
}

// Of the first few commits since a run's base to change one of its files, some are tried without any sign that they hold it.
const (
	firstFew = 64
	guesses  = 4
)

// anyEdit is the last resort, for a squash in which the target already had some of the edits of every file.
// It offers commits that change all those files.
func (b *branch) anyEdit(r *run) lookup {
	return func(_ context.Context, change Change) ([]indexedChange, error) {
		changes := slices.Collect(r.changes())
		if slices.ContainsFunc(changes, func(c Change) bool { return !c.editsLines() }) {
			return nil, nil
		}
		var found []indexedChange
		for _, p := range b.index.under(change.Path) {
			since := p.changes[sort.Search(len(p.changes), func(i int) bool { return p.changes[i].commit.generation > r.base.generation }):]
			for _, c := range since[:min(len(since), firstFew)] {
				if len(found) < guesses && !slices.ContainsFunc(changes, func(other Change) bool { return !b.index.changes(c.commit, other.Path) }) {
					found = append(found, c)
				}
			}
		}
		return found, nil
	}
}

// landedIn is the definition of "landed". The search around it may miss; this must never err.
func (b *branch) landedIn(ctx context.Context, r *run, commit *node) (bool, error) {
	if ctx.Err() != nil {
		return false, context.Cause(ctx)
	}
	files, err := b.replay(ctx, r, commit.firstParent(), commit)
	changesOne := slices.ContainsFunc(files, func(f *replayed) bool { return f.before != f.after })
	if !changesOne || b.graph.reaches(r.tip, commit) || !b.inOrder(r, commit) {
		return false, err
	}
	for _, f := range files {
		if lost, err := b.losesUndo(ctx, r, f, commit); lost || err != nil {
			return false, err
		}
	}
	return true, nil
}

// inOrder reports whether the commit comes after the landing of each earlier run that shares a path with this one.
func (b *branch) inOrder(r *run, commit *node) bool {
	var earlier []*node
	for path := range r.edits {
		earlier = append(earlier, b.landed[path])
	}
	return !slices.ContainsFunc(distinct(earlier), func(landing *node) bool {
		return landing == commit || !b.graph.reaches(commit, landing)
	})
}
