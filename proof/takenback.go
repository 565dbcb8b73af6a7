package proof

import (
	"context"
	"slices"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/list"
)

// This file finds out whether an amend was undone on the remote. The result looks like a mere rebase of the version
// from before, but it is somebody's work.

// formerCommits are those that the remote's branch is known to have had, and has no more.
type formerCommits struct {
	byAuthor map[Signature][]*graph.Node
	// last holds the position in Lease.Tracked of the last tip to reach each.
	last map[*graph.Node]int
}

// takesBack reports whether the remote has had a version whose change n lacks, after every copy of n that was on the branch.
func (v *versions) takesBack(ctx context.Context, n *graph.Node) (bool, error) {
	if err := v.readFormer(ctx); err != nil {
		return false, err
	}
	former := v.former.byAuthor[v.authorships[n].Author]
	if err := v.readEdits(ctx, former); err != nil {
		return false, err
	}
	// Somebody else's version was on some remote, even if no tracking ref shows it.
	theirs := slices.DeleteFunc(slices.Clone(v.held), func(version *graph.Node) bool { return v.isYou(v.authorships[version].Committer) })
	return list.Any(list.Distinct(slices.Concat(former, theirs)), func(version *graph.Node) (bool, error) {
		if !v.sameSubject(n, version) && !v.shareAFile(n, version) {
			return false, nil
		}
		if current, err := v.isCurrent(ctx, version); current || err != nil {
			return false, err
		}
		since := slices.DeleteFunc(slices.Clone(v.held), func(other *graph.Node) bool {
			return !outlasts(v.last, other, version) && !outlasts(v.former.last, other, version)
		})
		found, err := v.findCopy(ctx, n, since)
		return found == nil, err
	})
}

// outlasts reports whether a reflog has had both commits, and the first no less recently.
func outlasts(last map[*graph.Node]int, a, b *graph.Node) bool {
	lastA, hadA := last[a]
	lastB, hadB := last[b]
	return hadA && hadB && lastA >= lastB
}

// readFormer reads history down to the oldest tip that the remote has had, which few pushes need.
func (r *rewrite) readFormer(ctx context.Context) (err error) {
	if r.former.last != nil {
		return nil
	}
	tips := r.commits(r.lease.Tracked...)
	r.graph.Include(tips...)
	if r.former.byAuthor, err = r.byAuthor(ctx, tips, r.old); err != nil {
		return err
	}
	r.former.last = firstToReach(slices.Backward(tips))
	return nil
}
