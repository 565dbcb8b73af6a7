package proof

import (
	"context"
	"slices"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/list"
)

// This file finds out whether an amend was undone on the remote. The result looks like a mere rebase of the commit
// from before, but it is somebody's work.

// isMereCopy reports whether a copy n has taken the place of its original directly, as far as this clone can tell.
func (v *versions) isMereCopy(ctx context.Context, n, original *graph.Node) (bool, error) {
	if changed, err := v.theyChanged(ctx, original); changed || err != nil {
		return false, err
	}
	return v.stayedOnRemote(ctx, n, original)
}

// theyChanged reports whether the branch, after the original, had somebody else's version of it that the remote has no
// more. That shows even without a tracking ref.
func (v *versions) theyChanged(ctx context.Context, original *graph.Node) (bool, error) {
	return list.Any(v.held, func(version *graph.Node) (bool, error) {
		if v.first[version] <= v.first[original] || v.isYou(v.authorships[version].Committer) {
			return false, nil
		}
		if !v.sameSubject(original, version) && !v.shareAFile(original, version) {
			return false, nil
		}
		if current, err := v.isCurrent(ctx, version); current || err != nil {
			return false, err
		}
		distinct, err := v.isAnotherCommit(ctx, version, original)
		return !distinct, err
	})
}

// isAnotherCommit tells a commit that merely shares the original's second from a version of it. Such a commit stands
// above or below the original, or a copy, and a version stands in its place.
func (v *versions) isAnotherCommit(ctx context.Context, n, original *graph.Node) (bool, error) {
	return list.Any(v.held, func(other *graph.Node) (bool, error) {
		if other == n || !v.sameEdit(other, original) {
			return false, nil
		}
		inLine, err := v.graph.Reaches(n, other)
		if !inLine && err == nil {
			inLine, err = v.graph.Reaches(other, n)
		}
		if !inLine {
			return false, err
		}
		found, err := v.findCopy(ctx, original, []*graph.Node{other})
		return found != nil, err
	})
}

// stayedOnRemote reports whether each tip that the remote is known to have had holds n or a copy, back to one that
// holds the original, or a copy of yours that this clone pushed. Where the reflog ends first, nothing speaks against n.
func (v *versions) stayedOnRemote(ctx context.Context, n, original *graph.Node) (bool, error) {
	for _, id := range slices.Backward(v.lease.Tracked) {
		tip := v.commit(id)
		if tip == nil {
			continue
		}
		commits, err := v.versionsIn(ctx, tip, v.authorships[n].Author)
		if err != nil {
			return false, err
		}
		if slices.Contains(commits, original) {
			return true, nil
		}
		if hasN, err := v.graph.Reaches(tip, n); err != nil {
			return false, err
		} else if hasN {
			continue
		}
		if err := v.readEdits(ctx, commits); err != nil {
			return false, err
		}
		found, err := v.findCopy(ctx, n, commits)
		if found == nil {
			return false, err
		}
		// Your address alone would not do: a forge may name whoever clicks "Update branch" as the committer.
		if id == v.lease.Pushed && v.isYou(v.authorships[found].Committer) {
			return true, nil
		}
	}
	return true, nil
}

// versionsIn returns the commits of one author and author date that a tracked tip reaches, and the old tip does not.
func (r *rewrite) versionsIn(ctx context.Context, tip *graph.Node, author Signature) ([]*graph.Node, error) {
	byAuthor, err := r.inTrackedTips.Get(tip, func() (map[Signature][]*graph.Node, error) {
		r.graph.Include(tip) // Only now, because an old tip may lie far down in history.
		return r.byAuthor(ctx, []*graph.Node{tip}, r.old)
	})
	return byAuthor[author], err
}
