package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// decidePush judges what a push will really do to the remote, which may be less or more than git lists.
// It asks the remote only if the clone alone cannot tell.
func (g Gate) decidePush(ctx context.Context, r Request) (_ Decision, err error) {
	listed, mayHide := r.Updates, r.MayHideDeletions(g.Mirror)
	if r.Unforced && !g.Mirror {
		if listed, err = g.dropRejectedByGit(ctx, listed); err != nil || !mayHide && r.Precheck.Ordinary(ctx, listed) {
			return Decision{}, err
		}
	}
	side, err := g.RemoteSide(ctx)
	if err != nil {
		return Decision{}, err
	}
	hidden, err := g.hiddenDeletions(ctx, r, side.Refs)
	updates, refs := slices.Concat(listed, hidden), git.ByName(side.Refs)
	if err != nil || mayHide && r.Precheck.Ordinary(ctx, followSymbolic(refs, updates)) {
		return Decision{}, err
	}
	for _, u := range listed {
		// The ref has just moved, or the listing is that of a replica or of another namespace, whose refs are no witnesses.
		if u.Old != "" && u.Ref.HoldsWork() && refs[u.Ref].ID != u.Old {
			problem := fmt.Sprintf("a fetch from %s does not find it at %s, as the push does; try again", g.Remote, u.Old.Short())
			return unjudged(listed, &Mismatch{u, problem}), nil
		}
	}
	return g.DecideRemote(ctx, side, updates, r.Sources)
}

// DecideRemote judges updates of the remote's refs. Before it refuses, it fetches what the clone lacks and looks again.
func (g Gate) DecideRemote(ctx context.Context, side proof.Side, named []proof.Update, sources map[proof.RefName]string) (_ Decision, err error) {
	updates := followSymbolic(git.ByName(side.Refs), named)
	side.Leases = map[proof.RefName]proof.Lease{}
	for i, u := range updates {
		if u.Old != "" && !u.Deletes() && u.Ref.Kind() == proof.Branch {
			if side.Leases[u.Ref], err = heldTips(ctx, g.Repo, sources[named[i].Ref], named[i]); err != nil {
				return Decision{}, err
			}
		}
	}
	if side, err = g.withSettings(side); err != nil {
		return unjudged(updates, err), nil
	}
	d := g.judge(ctx, side, updates)
	if !slices.ContainsFunc(d.Refused(), func(v proof.Verdict) bool {
		return v.Reason != proof.Undecided && v.Reason != proof.DefaultBranch && v.Reason != proof.ReservedName
	}) {
		return d, nil // No commit of the remote's could change a verdict.
	}
	fetched, err := g.FetchMissing(ctx, side.Refs, updates)
	if fetched {
		return g.judge(ctx, side, updates), nil
	}
	d.Cause = cmp.Or(d.Cause, err)
	return d, nil
}

// MayHideDeletions reports whether only the remote's refs can tell all that a push deletes.
func (r Request) MayHideDeletions(mirror bool) bool {
	return mirror || slices.ContainsFunc(r.Updates, DeletesUnlisted)
}

// DeletesUnlisted reports whether a push deletes a ref that the remote has not listed. git sends that unchecked, and
// a remote that ignores case deletes the ref of another spelling.
func DeletesUnlisted(u proof.Update) bool {
	return u.Old == "" && u.Deletes() && u.Ref.Kind() != proof.Reserved
}

// dropRejectedByGit leaves out what git lists although it is going to reject it, with advice of its own:
// an existing tag, and a ref whose tip the clone has not fetched.
func (g Gate) dropRejectedByGit(ctx context.Context, updates []proof.Update) ([]proof.Update, error) {
	var tips []proof.ID
	for _, u := range updates {
		if u.Old != "" {
			tips = append(tips, u.Old)
		}
	}
	missing, err := g.Repo.Missing(ctx, tips)
	return slices.DeleteFunc(slices.Clone(updates), func(u proof.Update) bool {
		return u.Old != "" && !u.Deletes() && (missing[u.Old] || u.Ref.Kind() == proof.Tag)
	}), err
}

// hiddenDeletions returns the deletions that git does not list. A mirror push deletes every ref that the clone lacks.
// And no clone can tell whether the remote ignores case, so the deletion of an unlisted ref counts for every spelling.
func (g Gate) hiddenDeletions(ctx context.Context, r Request, remote []proof.Ref) (deletions []proof.Update, _ error) {
	var deleted []proof.Ref
	if g.Mirror {
		refs, err := g.Repo.Refs(ctx)
		if err != nil {
			return nil, err
		}
		local := git.ByName(refs)
		deleted = slices.DeleteFunc(slices.Clone(remote), func(ref proof.Ref) bool {
			_, listed := r.Sources[ref.Name]
			return listed || local[ref.Name].Name != "" || ref.Name == git.Head
		})
	}
	if slices.ContainsFunc(r.Updates, DeletesUnlisted) {
		spellings := git.ByFoldedName(remote)
		for _, u := range r.Updates {
			if DeletesUnlisted(u) {
				deleted = append(deleted, spellings[git.Fold(u.Ref)]...)
			}
		}
	}
	for _, ref := range deleted {
		deletions = append(deletions, proof.Update{Ref: ref.Name, Old: ref.ID})
	}
	return deletions, nil
}

// followSymbolic returns the updates as the remote will carry them out: on the refs that symbolic refs lead to.
func followSymbolic(refs map[proof.RefName]proof.Ref, updates []proof.Update) []proof.Update {
	updates = slices.Clone(updates)
	for i, u := range updates {
		updates[i].Ref = cmp.Or(refs[u.Ref].Target, u.Ref)
	}
	return updates
}
