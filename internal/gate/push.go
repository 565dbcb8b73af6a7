package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// decidePush judges what a push will really do to the remote, which may be less or more than git lists.
// It asks the remote only if the clone alone cannot tell.
func (g Gate) decidePush(ctx context.Context, r Request) (_ Decision, err error) {
	listed, mayHide := r.Updates, r.MayHideDeletions(g.Mirror)
	if r.Unforced && !g.Mirror {
		if listed, err = g.dropRejectedByGit(ctx, listed); err != nil {
			return Decision{}, err
		}
		if !mayHide && r.Precheck.Ordinary(ctx, listed) {
			return Decision{}, nil
		}
	}
	if !mayHide {
		if d, proven := g.DecideWithoutRemote(ctx, r, listed); proven {
			return d, nil
		}
		if d, proven := g.decideOnLargeRemote(ctx, r, listed); proven {
			return d, nil
		}
		if r.Precheck.Ordinary(ctx, listed) {
			return Decision{}, nil // It was forced without need.
		}
	}
	side, err := g.RemoteSide(ctx)
	if err != nil {
		return Decision{}, err
	}
	hidden, err := g.hiddenDeletions(ctx, r, side.Refs)
	if err != nil {
		return Decision{}, err
	}
	updates := slices.Concat(listed, hidden)
	if mayHide && r.Precheck.Ordinary(ctx, followSymbolic(side.Refs, updates)) {
		return Decision{}, nil
	}
	if u := mismatchWith(side, listed); u != nil {
		problem := fmt.Sprintf("a fetch from %s does not find it at %s, as the push does; try again", g.Remote, u.Old.Short())
		return unjudged(listed, &Mismatch{*u, problem}), nil
	}
	return g.DecideRemote(ctx, side, updates, r)
}

// mismatchWith returns the first update whose old value the remote has not listed, or nil. That ref has just moved, or
// the listing is that of a replica or of another namespace, whose refs are no witnesses.
func mismatchWith(side proof.Side, updates []proof.Update) *proof.Update {
	refs := git.ByName(side.Refs)
	for _, u := range updates {
		if u.Old != "" && u.Ref.HoldsWork() && refs[u.Ref].ID != u.Old {
			return &u
		}
	}
	return nil
}

// onlyRewriteBranches reports whether the updates delete nothing, and move nothing but branches.
func onlyRewriteBranches(updates []proof.Update) bool {
	return !slices.ContainsFunc(updates, func(u proof.Update) bool { return u.Deletes() || u.Old != "" && u.Ref.Kind() != proof.Branch })
}

// DecideWithoutRemote proves rewrites of branches without the remote's refs, and so without a connection of guard's own.
// No ref can vouch then, which leaves carried and most leases. Whatever keeps it from a proof is met again in the full decision.
func (g Gate) DecideWithoutRemote(ctx context.Context, r Request, updates []proof.Update) (_ Decision, proven bool) {
	if !onlyRewriteBranches(updates) || !slices.Contains(g.Repo.Config.Remotes(), g.Remote.Name) {
		return Decision{}, false
	}
	tracking := proof.Tracking.Ref(g.Remote.Name + "/")
	heads, _ := g.namedRefs(ctx, proof.Clone, []proof.RefName{tracking + git.Head}) // One that leads nowhere is left out.
	defaultBranch, known := strings.CutPrefix(string(git.ByName(heads)[tracking+git.Head].Target), string(tracking))
	side, err := g.WithSettings(proof.Side{Place: proof.Remote})
	if !known || err != nil || !g.Repo.FetchesFrom(ctx, g.Remote) {
		return Decision{}, false
	}
	// Only the remote knows which branch is its default now, so any that is likely to be counts as protected.
	protected := side.Protected
	side.Protected = func(name proof.RefName) bool {
		return name == proof.Branch.Ref(defaultBranch) || proof.IsLongLived(name) || protected(name)
	}
	if side.Leases, err = g.leases(ctx, r, updates, updates); err != nil {
		return Decision{}, false
	}
	d := g.judge(ctx, partial(side), updates)
	return d, d.Allowed()
}

// DecideRemote judges updates of the remote's refs, with the sources and leases of a request.
// Before it refuses, it fetches what the clone lacks and looks again.
func (g Gate) DecideRemote(ctx context.Context, side proof.Side, named []proof.Update, r Request) (_ Decision, err error) {
	updates := followSymbolic(side.Refs, named)
	if side.Leases, err = g.leases(ctx, r, named, updates); err != nil {
		return Decision{}, err
	}
	if side, err = g.WithSettings(side); err != nil {
		return unjudged(updates, err), nil
	}
	side = protectingTargets(side, named, updates)
	if d, proven := g.decideRemoteByDefaults(ctx, side, updates); proven {
		return d, nil
	}
	// A request is nearly always at the tip of its branch. The others are looked at only before a refusal.
	side.Pulls = slices.DeleteFunc(slices.Clone(side.Refs), func(ref proof.Ref) bool {
		return len(updates) != 1 || ref.ID != updates[0].Old || !git.IsPullHead(ref.Name)
	})
	return g.fetchAndJudgeAgain(ctx, g.judge(ctx, side, updates))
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
func followSymbolic(refs []proof.Ref, updates []proof.Update) []proof.Update {
	targets, updates := symbolicTargets(refs), slices.Clone(updates)
	for i, u := range updates {
		updates[i].Ref = cmp.Or(targets[u.Ref], u.Ref)
	}
	return updates
}

// protectingTargets also protects each ref that an update reaches through a protected symbolic ref.
func protectingTargets(side proof.Side, named, updates []proof.Update) proof.Side {
	targets, byName := map[proof.RefName]bool{}, side
	for i, u := range named {
		if u.Ref != updates[i].Ref && side.IsProtected(u.Ref) {
			targets[updates[i].Ref] = true
		}
	}
	if len(targets) > 0 {
		side.Protected = func(name proof.RefName) bool { return targets[name] || byName.IsProtected(name) }
	}
	return side
}

func symbolicTargets(refs []proof.Ref) map[proof.RefName]proof.RefName {
	targets := map[proof.RefName]proof.RefName{}
	for _, ref := range refs {
		if ref.Target != "" {
			targets[ref.Name] = ref.Target
		}
	}
	return targets
}
