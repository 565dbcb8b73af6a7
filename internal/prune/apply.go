package prune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"guard.example/guard/internal/gate"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/keep"
	"guard.example/guard/proof"
)

// batch is how many branches go in one transaction or push, straight after their proof.
const batch = 500

// Apply deletes what the plan lists. With an error, the result still says what was done.
func (p Pruner) Apply(ctx context.Context, plan Result) (Result, error) {
	a := &application{Pruner: p, result: Result{Skipped: slices.Clone(plan.Skipped), Undecided: slices.Clone(plan.Undecided)}}
	queue := slices.Collect(slices.Chunk(plan.Deleted, batch))
	for len(queue) > 0 {
		again, err := a.round(ctx, queue[0])
		if err != nil {
			return a.result, err
		}
		queue = append(again, queue[1:]...)
	}
	return a.result, a.trouble
}

type application struct {
	Pruner
	result Result
	// trouble is the first reason for which a branch that should have gone is still there.
	trouble error
}

// round proves some branches again and deletes them. It returns those that failed only because another did.
func (a *application) round(ctx context.Context, planned []proof.Verdict) (again [][]proof.Verdict, err error) {
	side, verdicts, err := a.proveAgain(ctx, planned)
	if err != nil || len(verdicts) == 0 {
		return nil, err
	}
	if err := a.Gate.Pass(ctx, gate.Decision{Side: side, Verdicts: verdicts}); err != nil {
		return a.unkept(verdicts, err)
	}
	updates := make([]proof.Update, len(verdicts))
	for i, v := range verdicts {
		updates[i] = v.Update
	}
	// Ctrl-C reaches git by itself. What git had done by then must still be found out and told.
	whole := context.WithoutCancel(ctx)
	if a.onRemote() {
		again, err = a.push(whole, verdicts, updates)
	} else {
		again, err = a.transact(whole, verdicts, updates)
	}
	return again, cmp.Or(err, context.Cause(ctx))
}

// unkept deals with branches whose tips could not be kept. If one branch's reflog is to blame, the others go on.
func (a *application) unkept(verdicts []proof.Verdict, cause error) (again [][]proof.Verdict, err error) {
	switch {
	case !errors.Is(cause, keep.ErrReflog):
		for _, v := range verdicts {
			a.result.skip(v.Update.Ref, codeFor(cause))
		}
		return nil, cause
	case len(verdicts) > 1:
		return slices.Collect(slices.Chunk(verdicts, (len(verdicts)+1)/2)), nil
	default:
		a.result.Undecided = append(a.result.Undecided, Skip{verdicts[0].Update.Ref, Code(proof.Undecided), cause.Error()})
		return nil, nil
	}
}

func (a *application) proveAgain(ctx context.Context, planned []proof.Verdict) (proof.Side, []proof.Verdict, error) {
	side, err := a.side(ctx)
	if err != nil {
		return side, nil, err
	}
	now := git.ByName(side.Refs)
	var unmoved []proof.Ref
	for _, v := range planned {
		if ref := now[v.Update.Ref]; ref.ID == v.Update.Old && ref.Target == "" {
			unmoved = append(unmoved, ref)
		} else {
			a.result.skip(v.Update.Ref, Moved)
		}
	}
	proven, err := a.prove(ctx, side, unmoved)
	if err != nil {
		return side, nil, err
	}
	a.result.Skipped = append(a.result.Skipped, proven.Skipped...)
	a.result.Undecided = append(a.result.Undecided, proven.Undecided...)
	left := slices.Concat(proven.Skipped, proven.Undecided)
	for _, ref := range unmoved {
		if !slices.ContainsFunc(proven.Deleted, func(v proof.Verdict) bool { return v.Update.Ref == ref.Name }) &&
			!slices.ContainsFunc(left, func(s Skip) bool { return s.Ref == ref.Name }) {
			a.result.skip(ref.Name, NotContained)
		}
	}
	return side, proven.Deleted, nil
}

func codeFor(err error) Code {
	if errors.Is(err, git.ErrBusy) {
		return Locked
	}
	return Failed
}

// fail notes that git did not delete a branch whose deletion is in the log already.
func (a *application) fail(ctx context.Context, v proof.Verdict, code Code, trouble error) {
	a.result.skip(v.Update.Ref, code)
	a.trouble = cmp.Or(a.trouble, trouble, a.Gate.RecordFailure(ctx, v.Update, reasons[code]))
}

func (a *application) transact(ctx context.Context, verdicts []proof.Verdict, updates []proof.Update) ([][]proof.Verdict, error) {
	repo := a.Gate.Repo
	err := repo.UpdateRefs(ctx, "guard: prune", updates...)
	if err == nil {
		a.deleted(ctx, verdicts)
		return nil, nil
	}
	// git names the ref that it could not lock, or found at another value.
	if i := slices.IndexFunc(updates, func(u proof.Update) bool { return strings.Contains(err.Error(), "ref '"+string(u.Ref)+"'") }); i >= 0 {
		if strings.Contains(err.Error(), "but expected") || strings.Contains(err.Error(), "unable to resolve") {
			a.fail(ctx, verdicts[i], Moved, nil)
		} else {
			a.fail(ctx, verdicts[i], codeFor(err), err)
		}
		return [][]proof.Verdict{slices.Delete(slices.Clone(verdicts), i, i+1)}, nil
	}
	return nil, a.reckon(ctx, verdicts, err)
}

// reckon finds out what a git that failed, or was interrupted, had done.
func (a *application) reckon(ctx context.Context, verdicts []proof.Verdict, cause error) error {
	side, err := a.side(ctx)
	if err != nil {
		return fmt.Errorf("%w; %d branches may or may not be deleted", cause, len(verdicts))
	}
	now := git.ByName(side.Refs)
	var gone []proof.Verdict
	for _, v := range verdicts {
		if _, exists := now[v.Update.Ref]; exists {
			a.fail(ctx, v, codeFor(cause), cause)
		} else {
			gone = append(gone, v)
		}
	}
	a.deleted(ctx, gone)
	return cause
}

func (a *application) push(ctx context.Context, verdicts []proof.Verdict, updates []proof.Update) ([][]proof.Verdict, error) {
	pushed, err := a.Gate.Repo.Push(ctx, a.Gate.Remote, updates)
	if err != nil {
		return nil, a.reckon(ctx, verdicts, err)
	}
	var again [][]proof.Verdict
	for _, v := range verdicts {
		switch why, rejected := pushed.Rejected[v.Update.Ref]; {
		case !rejected:
			a.result.Deleted = append(a.result.Deleted, v)
		case strings.Contains(why, "stale info"):
			a.fail(ctx, v, Moved, nil)
		case len(verdicts) > 1:
			// A server's hook declines a whole push for the sake of one ref, so each gets a round of its own.
			again = append(again, []proof.Verdict{v})
		default:
			a.fail(ctx, v, Rejected, a.Gate.Rejection(v.Update, pushed))
		}
	}
	return again, nil
}

// deleted notes that branches are gone, and removes their config as git branch -d does.
func (a *application) deleted(ctx context.Context, verdicts []proof.Verdict) {
	a.result.Deleted = append(a.result.Deleted, verdicts...)
	if a.onRemote() {
		return
	}
	configured := map[string]bool{}
	for _, setting := range a.Gate.Repo.Config.In(git.LocalScope) {
		configured[setting.Key[:max(0, strings.LastIndexByte(setting.Key, '.'))]] = true
	}
	for _, v := range verdicts {
		if section := "branch." + v.Update.Ref.Short(); configured[section] {
			if _, err := a.Gate.Repo.Run(ctx, "config", "--local", "--remove-section", section); err != nil {
				a.trouble = cmp.Or(a.trouble, err)
			}
		}
	}
}
