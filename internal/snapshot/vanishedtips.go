package snapshot

import (
	"context"
	"maps"
	"slices"

	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/gate"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/keep"
	"guard.example/guard/internal/state"
	"guard.example/guard/proof"
)

// maxExamined is how many lost tips are looked into. Any others count as vanished.
const maxExamined = 20

// vanishedTips returns the tips that nothing holds any more. The questions go from the cheapest to the dearest.
func (c comparison) vanishedTips(ctx context.Context) (lost []LostTip) {
	if c.tips == nil || c.request.purpose != forHook || c.request.RemovedWithoutLoss && !c.request.Listener.Since.IsZero() {
		return nil
	}
	now := idsOf(c.tips.new.Tips)
	gone := slices.DeleteFunc(without(c.tips.last.Tips, c.tips.new.Tips), func(t tip) bool { return slices.Contains(now, t.ID) })
	repo, err := c.repo()
	if len(gone) == 0 || err != nil {
		return nil
	}
	tracking, _ := repo.Refs(ctx, string(proof.Tracking))
	for _, ref := range tracking {
		now = append(now, ref.ID)
	}
	gone, discarded := unreached(ctx, repo, gone, now)
	gone = c.unlogged(gone)
	examined := 0
	gone = slices.DeleteFunc(gone, func(t tip) bool {
		examined++
		return examined <= maxExamined && c.takenIn(ctx, repo, t, now)
	})
	for _, t := range slices.Concat(unproven(ctx, repo, gone), discarded) {
		moved := t.name() != git.Stash && slices.ContainsFunc(c.tips.new.Tips, func(other tip) bool { return other.Ref == t.Ref })
		forGood := slices.Contains(discarded, t) && (len(lost) >= maxExamined || !restorable(ctx, repo, t))
		lost = append(lost, LostTip{Ref: t.Ref, ID: t.ID, Moved: moved, Discarded: forGood})
	}
	return lost
}

// restorable may hold for a tip that git has discarded: with alternates, what is kept is a copy.
func restorable(ctx context.Context, repo *git.Repo, t tip) bool {
	_, err := keep.PlanRestore(ctx, repo, string(t.ID), "vanished-"+t.ID.Short())
	return err == nil
}

// unreached returns the tips that none of the bases reaches, and apart from them those that git has discarded.
func unreached(ctx context.Context, repo *git.Repo, tips []tip, bases []proof.ID) (left, discarded []tip) {
	types, typesErr := repo.Types(ctx, idsOf(tips))
	beyond, err := repo.Unreached(ctx, idsOf(tips), bases)
	if err != nil || typesErr != nil {
		return tips, nil
	}
	for i, t := range tips {
		switch {
		case types[i] == "":
			discarded = append(discarded, t)
		case types[i] != proof.CommitObject, beyond[t.ID]:
			left = append(left, t)
		}
	}
	return left, discarded
}

// unlogged drops the tips whose refs the clone's hooks have let go with a proof since the last look.
func (c comparison) unlogged(tips []tip) []tip {
	if len(tips) == 0 {
		return nil
	}
	proven := map[tip]bool{}
	for record, err := range audit.Newest(state.In(c.at.CommonDir)) {
		if err != nil || record.Timestamp.Before(c.last.Snapshot.Time) {
			break
		}
		if record.Allowed && record.Remote == "" && record.Proof != nil && *record.Proof != proof.Kept {
			proven[tip{Path(record.Ref), record.Old}] = true
		}
	}
	return slices.DeleteFunc(tips, func(t tip) bool { return proven[t] })
}

// takenIn reports whether each file that only a tip had has gone somewhere: into a new commit, as by an amend or a
// rebase, or into a work tree, as by a soft reset or a stash that was popped.
func (c comparison) takenIn(ctx context.Context, repo *git.Repo, t tip, bases []proof.ID) bool {
	if t.name() == git.Stash {
		bases = append(slices.Clone(bases), t.ID+"^1") // If that is gone too, it was a branch's, and has its own message.
	}
	changed, err := repo.ChangedPaths(ctx, []proof.ID{t.ID}, bases, searchDepth)
	if err != nil {
		return false
	}
	edited, dirty := c.edited(), blobsOf(c.new.Snapshot.Trees)
	maps.DeleteFunc(changed, func(path string, blob proof.ID) bool {
		_, committed := c.made()[path]
		return blob == "" || dirty[blob] || !c.request.Discards && (edited[Path(path)] || committed)
	})
	// The HEADs of the last look do not count, since one may be the very tip in question.
	held := c.inGit(ctx, slices.Collect(maps.Values(changed)), headsOf(c.new.Snapshot.Trees))
	maps.DeleteFunc(changed, func(_ string, blob proof.ID) bool { return held[blob] })
	return len(changed) == 0 || slices.ContainsFunc(c.new.Snapshot.Trees, func(tree Tree) bool { return hasEditsOf(ctx, repo, tree, t, changed) })
}

// edited returns the paths that hold uncommitted work which they did not hold at the last look.
func (c comparison) edited() map[Path]bool {
	paths := map[Path]bool{}
	for _, tree := range c.new.Snapshot.Trees {
		before := versionsOf(c.last.Snapshot.tree(tree.Path))
		for path, now := range versionsOf(tree) {
			paths[path] = paths[path] || now.disk.Size > 0 && now.disk.Blob != before[path].disk.Blob
		}
	}
	return paths
}

// unproven drops the tips that guard would let go, such as that of a branch which was squashed long ago.
func unproven(ctx context.Context, repo *git.Repo, tips []tip) []tip {
	if len(tips) == 0 {
		return nil
	}
	g := gate.Gate{Repo: repo, DryRun: true}
	side, err := g.OwnSide(ctx, proof.Clone)
	if err != nil {
		return tips
	}
	refs := make([]proof.Ref, len(tips))
	for i, t := range tips {
		// Under its old name it would be judged in place of the ref's new value, which may be what carries it.
		refs[i] = proof.Ref{Name: proof.RefName("vanished/" + t.ID), ID: t.ID}
		if t.name().Kind() == proof.Tag {
			refs[i].Name = t.name()
		}
	}
	decision, _ := g.CheckTips(ctx, side, refs) // What is undecided has no proof.
	proven := map[proof.ID]bool{}
	for _, v := range decision.Verdicts {
		proven[v.Update.Old] = v.Allowed()
	}
	return slices.DeleteFunc(tips, func(t tip) bool { return proven[t.ID] })
}
