// Package worktree removes linked work trees, if nothing in them would be lost. Each is looked at again at the last moment.
package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"guard.example/guard/internal/explain"
	"guard.example/guard/internal/gate"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/snapshot"
	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

// Remover removes work trees of the gate's repository.
type Remover struct {
	Gate      gate.Gate
	Snapshots *snapshot.Store
	// Pruning passes over the work trees whose branches are not done with.
	Pruning bool
}

// Result is a plan, or what came of one.
type Result struct {
	Removed []Removal
	// Skipped lists the work trees that stay, and Undecided those that could not be looked at.
	Skipped, Undecided []Skip
}

// Removal is a work tree that may go.
type Removal struct {
	git.WorkTree
	// Head has a target unless it is detached, and no ID if its branch is unborn.
	Head proof.Ref
	// Why is the verdict on the branch when pruning, and otherwise that on HEAD.
	Why     proof.Verdict
	Ignored []Ignored
	// Missing says that the directory is not there, so that only git's record of it would go.
	Missing bool

	// withIgnoredFiles lists those of the work tree and its submodules that need a snapshot.
	withIgnoredFiles []string
	// nested holds the repositories that go with it.
	nested []*git.Repo
	// refs are HEAD and the work tree's other refs, and decision holds their proofs.
	refs     []proof.Ref
	decision gate.Decision
}

// Plan lists what Apply would remove of these work trees.
func (r Remover) Plan(ctx context.Context, trees []git.WorkTree) (plan Result, _ error) {
	side, err := r.side(ctx)
	if err != nil {
		return Result{}, err
	}
	for _, tree := range trees {
		removal, err := r.inspect(ctx, side, tree)
		if err == nil {
			err = removal.keepIgnored(ctx, r.Snapshots.WouldKeepIgnored)
		}
		if err == nil {
			plan.Removed = append(plan.Removed, removal)
		} else if !errors.Is(err, errUnfinished) {
			plan.leave(tree, err)
		}
	}
	plan.checkAcross(ctx)
	// git cannot start in the working directory once that is gone.
	if i := slices.IndexFunc(plan.Removed, func(removal Removal) bool { return removal.GitDir == r.Gate.Repo.GitDir }); i >= 0 {
		current := plan.Removed[i]
		plan.Removed = append(slices.Delete(plan.Removed, i, i+1), current)
	}
	return plan, context.Cause(ctx)
}

// side reads the repository's refs and settings.
func (r Remover) side(ctx context.Context) (proof.Side, error) {
	side, err := r.Gate.OwnSide(ctx, r.Gate.OwnPlace())
	if err != nil {
		return side, err
	}
	return r.Gate.WithSettings(side)
}

// Apply removes what the plan lists. With an error, the result still says what was done.
func (r Remover) Apply(ctx context.Context, plan Result) (_ Result, failure error) {
	done := Result{Skipped: slices.Clone(plan.Skipped), Undecided: slices.Clone(plan.Undecided)}
	for _, planned := range plan.Removed {
		if ctx.Err() != nil {
			return done, context.Cause(ctx)
		}
		removal, err := r.inspectAgain(ctx, planned)
		if err != nil {
			done.leave(planned.WorkTree, err)
			continue
		}
		gone := false
		if err = removal.keepIgnored(ctx, r.Snapshots.KeepIgnored); err == nil {
			if changed := removal.checkConsent(planned); changed != nil {
				done.leave(planned.WorkTree, changed)
				continue
			}
			gone, err = r.remove(ctx, removal)
		}
		if gone {
			done.Removed = append(done.Removed, removal)
		} else {
			done.leave(planned.WorkTree, stays(Failed, "not removed"))
		}
		if err != nil {
			failure = errors.Join(failure, fmt.Errorf("cannot remove %s: %w", text.Escape(planned.Path), err))
		}
	}
	return done, failure
}

func (r Remover) inspectAgain(ctx context.Context, planned Removal) (Removal, error) {
	side, err := r.side(ctx)
	if err != nil {
		return Removal{}, err
	}
	now, err := r.inspect(ctx, side, planned.WorkTree)
	if errors.Is(err, errUnfinished) {
		return now, stays(Changed, "its branch is no longer contained")
	}
	return now, err
}

// remove keeps the tips, writes the log and removes the work tree. It may be gone even with an error.
func (r Remover) remove(ctx context.Context, removal Removal) (gone bool, err error) {
	g := r.Gate
	g.WorkTree = removal.Path
	if err := g.Enforce(ctx, removal.decision); err != nil {
		return false, explain.Error(ctx, err)
	}
	// From here on the log must say how it ended, and half a work tree serves nobody.
	ctx = context.WithoutCancel(ctx)
	if err = r.checkUnmoved(ctx, removal); err == nil {
		gone, err = g.Repo.RemoveWorkTree(ctx, removal.WorkTree)
	}
	updates := gate.Updates(removal.decision.Verdicts)
	if !gone {
		for _, u := range updates {
			err = errors.Join(err, g.RecordFailure(ctx, u, "not removed"))
		}
		return false, err
	}
	if removal.Head.ID == "" { // An unborn HEAD has no verdict, and the removal is logged all the same.
		logErr := g.RecordFree(ctx, proof.Update{Ref: removal.Head.Name})
		err = cmp.Or(err, logErr)
	}
	return true, errors.Join(err, g.RecordApplied(ctx, updates...))
}

// checkUnmoved stands in for the old value that git worktree remove cannot be given.
func (r Remover) checkUnmoved(ctx context.Context, removal Removal) error {
	head, others, err := r.Gate.Repo.OwnRefs(ctx, removal.WorkTree)
	if err == nil && !slices.Equal(append([]proof.Ref{head}, others...), removal.refs) {
		return errors.New("its HEAD or another of its refs has moved since it was proven")
	}
	return err
}
