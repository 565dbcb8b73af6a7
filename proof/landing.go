package proof

import (
	"cmp"
	"context"
	"slices"
)

// lookup offers commits of the target that may hold a change.
type lookup func(context.Context, Change) ([]*node, error)

// land returns the earliest commit in which the run has landed, of those that find offers for its latest changes.
func (b *branch) land(ctx context.Context, r *run, changes int, find lookup) (*node, error) {
	var candidates []*node
	for change := range r.changes() {
		found, err := find(ctx, change)
		if err != nil {
			return nil, err
		}
		candidates = append(candidates, found...)
		if changes--; changes == 0 {
			break
		}
	}
	slices.SortFunc(candidates, func(a, b *node) int {
		return cmp.Or(cmp.Compare(a.generation, b.generation), cmp.Compare(a.index, b.index))
	})
	for _, commit := range slices.Compact(candidates) {
		if landed, err := b.landedIn(ctx, r, commit); landed || err != nil {
			return commit, err
		}
	}
	return nil, nil
}

// guesses is how many commits are tried for a run without any sign that they hold it.
const guesses = 4

// anyEdit is the last resort, for the squash of one file's edits of which the target already had some. It offers the
// first few commits since the run's base that change the file.
func (b *branch) anyEdit(r *run) lookup {
	return func(_ context.Context, change Change) ([]*node, error) {
		var commits []*node
		for _, p := range b.index.under(change.Path) {
			for _, c := range p.changes {
				if r.base != nil && c.commit.generation > r.base.generation && change.editsLines() {
					commits = append(commits, c.commit)
				}
			}
		}
		slices.SortFunc(commits, func(a, b *node) int { return cmp.Compare(a.generation, b.generation) })
		return commits[:min(len(commits), guesses)], nil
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
		if stale, err := b.holdsUndoneWork(ctx, r, f, commit); stale || err != nil {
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

// holdsUndoneWork reports whether the commit still holds something that the run did to a file and later took back.
//
// Work and its undo cancel out inside one run. If the work had been picked into the target by then, a replay of
// the run leaves it there, and the undo would count as landed although it never did.
func (b *branch) holdsUndoneWork(ctx context.Context, r *run, f *replayed, commit *node) (bool, error) {
	if f.edit == nil || f.after == f.theirs {
		return false, nil
	}
	for _, version := range f.edit.versions {
		rest, err := b.merge(ctx, version.New, f.after, f.theirs, f.after)
		if rest == differs || err != nil {
			return true, err
		}
		if rest == matches {
			continue
		}
		// The target has changed the same lines. That is the run's own work only if this version landed there.
		for _, old := range [...]File{version.Old, f.base} {
			picks, err := b.index.sameEdit(ctx, Change{version.Path, old, version.New})
			picked := slices.ContainsFunc(picks, func(pick *node) bool {
				return pick != commit && b.graph.reaches(commit, pick) && !b.graph.reaches(r.tip, pick)
			})
			if picked || err != nil {
				return true, err
			}
		}
	}
	return false, nil
}
