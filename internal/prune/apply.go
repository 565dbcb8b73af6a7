package prune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"guard.example/guard/internal/explain"
	"guard.example/guard/internal/gate"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/keep"
	"guard.example/guard/proof"
)

// batchSize is how many branches go in one transaction or push, straight after their proof.
const batchSize = 500

// deletion is one run of Apply.
type deletion struct {
	*Pruner
	result Result
	// restsOn reports whether the plan rests on what a remote has said.
	restsOn func(*answer) bool
	// retries, if set, is told of a deletion that the remote has rejected, and says whether to try it again.
	retries func(proof.Verdict) bool
}

// prover returns the verdicts of those refs that may go now, and adds the others to the result.
type prover func(ctx context.Context, side proof.Side, refs []proof.Ref) ([]proof.Verdict, error)

// run stores what the plan has fetched, asks those remotes again that it rests on, and deletes.
func (d *deletion) run(ctx context.Context, plan Result, prove prover) (_ Result, err error) {
	storeErr := d.storeFetched(ctx)
	d.askAgain(ctx, d.restsOn)
	d.result.addLeftAlone(plan)
	for queue := d.batches(plan.Deleted); len(queue) > 0 && err == nil; {
		var again [][]proof.Verdict
		again, err = d.deleteBatch(ctx, queue[0], prove)
		queue = append(again, queue[1:]...)
	}
	d.result.Unreachable = d.unreachable
	return d.result, cmp.Or(err, storeErr, d.result.firstFailure())
}

// batches splits deletions into those that can go together. In a push, a pull ref vouches only if no other ref changes.
func (d *deletion) batches(verdicts []proof.Verdict) [][]proof.Verdict {
	var together, alone []proof.Verdict
	for _, v := range verdicts {
		if v.Pull != "" && d.onRemote() {
			alone = append(alone, v)
		} else {
			together = append(together, v)
		}
	}
	return slices.AppendSeq(slices.Collect(slices.Chunk(together, batchSize)), slices.Chunk(alone, 1))
}

// deleteBatch proves some branches again and deletes them. It returns those that failed only because another did.
func (d *deletion) deleteBatch(ctx context.Context, planned []proof.Verdict, prove prover) (again [][]proof.Verdict, err error) {
	side, err := d.side(ctx)
	if err != nil {
		return nil, err
	}
	verdicts, err := prove(ctx, side, d.unmoved(side, oldTips(planned)))
	if batches := d.batches(verdicts); err != nil || len(batches) != 1 {
		return batches, err
	}
	if err := d.Gate.Enforce(ctx, gate.Decision{Side: side, Verdicts: verdicts}); err != nil {
		return d.notKept(verdicts, explain.Error(ctx, err))
	}
	// Ctrl-C reaches git by itself. What git had done by then must still be found out and told.
	uncancelled := context.WithoutCancel(ctx)
	if d.onRemote() {
		again, err = d.push(uncancelled, verdicts)
	} else {
		again, err = d.updateRefs(uncancelled, verdicts)
	}
	return again, cmp.Or(err, context.Cause(ctx))
}

// notKept deals with branches whose tips could not be kept. If one branch's reflog is to blame, the others go on.
func (d *deletion) notKept(verdicts []proof.Verdict, cause error) (again [][]proof.Verdict, err error) {
	switch {
	case !errors.Is(cause, keep.ErrReflog):
		for _, v := range verdicts {
			d.result.skip(v.Update.Ref, codeFor(cause))
		}
		return nil, cause
	case len(verdicts) > 1:
		return slices.Collect(slices.Chunk(verdicts, (len(verdicts)+1)/2)), nil
	default:
		skip := Skip{Ref: verdicts[0].Update.Ref, Code: Code(proof.Undecided), Reason: cause.Error()}
		d.result.Undecided = append(d.result.Undecided, skip)
		return nil, nil
	}
}

// unmoved returns the refs that are still where they were, and skips the others.
func (d *deletion) unmoved(side proof.Side, refs []proof.Ref) (unmoved []proof.Ref) {
	now := git.ByName(side.Refs)
	for _, ref := range refs {
		if now[ref.Name] == ref {
			unmoved = append(unmoved, ref)
		} else {
			d.result.skip(ref.Name, Moved)
		}
	}
	return unmoved
}

func codeFor(err error) Code {
	if errors.Is(err, git.ErrBusy) {
		return Locked
	}
	return Failed
}

// fail notes that git did not delete a branch whose deletion is in the log already.
func (d *deletion) fail(ctx context.Context, v proof.Verdict, code Code, cause error) {
	logErr := d.Gate.RecordFailure(ctx, v.Update, reasons[code])
	d.result.fail(v.Update.Ref, code, cmp.Or(cause, logErr))
}

func (d *deletion) updateRefs(ctx context.Context, verdicts []proof.Verdict) ([][]proof.Verdict, error) {
	forget, err := d.notePulls(verdicts)
	if err == nil {
		err = d.Gate.Repo.UpdateRefs(ctx, "guard: "+string(d.Gate.Surface), gate.Updates(verdicts)...)
		forget()
	}
	if err == nil {
		return nil, d.deleted(ctx, verdicts)
	}
	failed, blamesOne := errors.AsType[*git.RefError](err)
	if !blamesOne {
		return nil, d.recheck(ctx, verdicts, err)
	}
	i := slices.IndexFunc(verdicts, func(v proof.Verdict) bool { return v.Update.Ref == failed.Ref })
	if failed.Moved {
		d.fail(ctx, verdicts[i], Moved, nil)
	} else {
		d.fail(ctx, verdicts[i], codeFor(err), err)
	}
	return [][]proof.Verdict{slices.Delete(slices.Clone(verdicts), i, i+1)}, nil
}

// recheck finds out what a git that failed, or was interrupted, had done.
func (d *deletion) recheck(ctx context.Context, verdicts []proof.Verdict, cause error) error {
	side, err := d.side(ctx)
	if err != nil {
		return fmt.Errorf("%w; %d branches may or may not be deleted", cause, len(verdicts))
	}
	now := git.ByName(side.Refs)
	var gone []proof.Verdict
	for _, v := range verdicts {
		if _, exists := now[v.Update.Ref]; exists {
			d.fail(ctx, v, codeFor(cause), cause)
		} else {
			gone = append(gone, v)
		}
	}
	err = d.deleted(ctx, gone)
	return cmp.Or(cause, err)
}

func (d *deletion) push(ctx context.Context, verdicts []proof.Verdict) ([][]proof.Verdict, error) {
	pushed, err := d.Gate.Repo.Push(ctx, d.Gate.Remote, gate.Updates(verdicts))
	if err != nil {
		return nil, d.recheck(ctx, verdicts, err)
	}
	var again [][]proof.Verdict
	var gone []proof.Verdict
	for _, v := range verdicts {
		switch why, rejected := pushed.Rejected[v.Update.Ref]; {
		case !rejected:
			gone = append(gone, v)
		case why.Stale():
			d.fail(ctx, v, Moved, nil)
		case len(verdicts) > 1:
			// A server's hook declines a whole push for the sake of one ref, so each gets a batch of its own.
			again = append(again, []proof.Verdict{v})
		case d.retries != nil && d.retries(v):
			err = d.Gate.RecordFailure(ctx, v.Update, reasons[Rejected])
			again = append(again, []proof.Verdict{v})
		default:
			d.fail(ctx, v, Rejected, explain.Rejection(d.Gate.Remote, v.Update, pushed))
		}
	}
	deletedErr := d.deleted(ctx, gone)
	return again, cmp.Or(err, deletedErr)
}

// deleted notes that branches are gone, and removes their config as git branch -d does.
func (d *deletion) deleted(ctx context.Context, verdicts []proof.Verdict) error {
	d.result.Deleted = append(d.result.Deleted, verdicts...)
	failure := d.Gate.RecordApplied(ctx, gate.Updates(verdicts)...)
	if d.onRemote() || d.Kind == proof.Archive {
		return failure
	}
	// git fails on a section that is not there.
	configured := map[string]bool{}
	for _, setting := range d.Gate.Repo.Config.In(git.LocalScope) {
		configured[setting.Key[:max(0, strings.LastIndexByte(setting.Key, '.'))]] = true
	}
	for _, v := range verdicts {
		if section := "branch." + v.Update.Ref.Short(); configured[section] {
			_, err := d.Gate.Repo.Run(ctx, "config", "--local", "--remove-section", section)
			failure = cmp.Or(failure, err)
		}
	}
	return failure
}
