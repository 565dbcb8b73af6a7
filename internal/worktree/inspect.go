package worktree

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard.example/guard/internal/explain"
	"guard.example/guard/internal/gate"
	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// inspect returns the removal of a work tree, or an error that says why it stays.
func (r Remover) inspect(ctx context.Context, side proof.Side, tree git.WorkTree) (Removal, error) {
	if !tree.Linked() {
		return Removal{}, stays(Main, "it is the main work tree")
	}
	head, others, err := r.Gate.Repo.OwnRefs(ctx, tree)
	if err != nil {
		return Removal{}, err
	}
	removal := Removal{WorkTree: tree, Head: head, refs: append([]proof.Ref{head}, others...)}
	if r.Pruning {
		if removal.Why, err = r.finished(ctx, side, removal); err != nil {
			return Removal{}, err
		}
	}
	if err := r.checkIdle(ctx, tree); err != nil {
		return Removal{}, err
	}
	if removal.decision, err = r.proveRefs(ctx, side, removal); err != nil {
		return Removal{}, err
	}
	if !r.Pruning && head.ID != "" {
		removal.Why = removal.decision.Verdicts[0]
	}
	_, err = os.Lstat(tree.Path)
	removal.Missing = os.IsNotExist(err)
	// Files change most easily, so they are read last.
	err = removal.readFiles(ctx, r.Gate.Repo.Git)
	return removal, err
}

// errUnfinished passes a work tree over in silence.
var errUnfinished = errors.New("its branch is not done with")

// finished returns the proof that a work tree's branch is contained. A branch that has never moved is contained too,
// but its work has yet to begin.
func (r Remover) finished(ctx context.Context, side proof.Side, removal Removal) (proof.Verdict, error) {
	branch := proof.Ref{Name: removal.Head.Target, ID: removal.Head.ID}
	if branch.Name.Kind() != proof.Branch || branch.ID == "" || slices.Contains(side.DefaultBranches(), branch.Name) {
		return proof.Verdict{}, errUnfinished
	}
	logs, err := r.Gate.Repo.Reflogs(ctx, []proof.RefName{branch.Name})
	if err != nil || len(logs[branch.Name].Values()) < 2 {
		return proof.Verdict{}, cmp.Or(err, errUnfinished)
	}
	d, err := r.Gate.Check(ctx, side, []proof.Ref{branch})
	if err != nil {
		return proof.Verdict{}, err
	}
	switch v := d.Verdicts[0]; {
	case explain.IsUndecided(v):
		return v, errors.New(explain.WordingOf(d).Why(v))
	case !v.Proof.Contains():
		return v, errUnfinished
	case proof.IsLongLived(branch.Name) || side.IsProtected(branch.Name):
		return v, stays(LongLived, "its branch %s is long-lived or protected", branch.Name.Short())
	case removal.GitDir == r.Gate.Repo.GitDir:
		return v, stays(Current, "it is the current work tree")
	default:
		return v, nil
	}
}

// checkIdle looks for the signs that somebody still has a use for a work tree.
func (r Remover) checkIdle(ctx context.Context, tree git.WorkTree) error {
	if reason, locked := tree.Lock(); locked {
		return stays(Locked, "%s", strings.TrimSuffix("it is locked: "+reason, ": "))
	}
	for _, name := range []string{"index.lock", "HEAD.lock"} {
		lock := filepath.Join(tree.GitDir, name)
		if _, err := os.Lstat(lock); err == nil {
			return stays(Busy, "another process holds %s", lock)
		}
	}
	operation, err := r.Gate.Repo.UnderWay(ctx, tree)
	if err == nil && operation != "" {
		return stays(UnderWay, "a %s is under way", operation)
	}
	return err
}

// proveRefs returns a verdict for each ref that goes with the work tree, HEAD's first. Even a HEAD that is on a branch
// has one, so that the tips in its reflog are kept.
func (r Remover) proveRefs(ctx context.Context, side proof.Side, removal Removal) (gate.Decision, error) {
	head, refs := removal.Head, removal.refs
	var onBranch []proof.Verdict
	switch {
	case head.ID == "":
		refs = refs[1:]
	case head.Target.Kind() == proof.Branch:
		refs = refs[1:]
		onBranch = []proof.Verdict{{
			Update: proof.Update{Ref: head.Name, Old: head.ID}, Proof: proof.Retained, Witness: proof.Ref{Name: head.Target, ID: head.ID},
		}}
	}
	d, err := r.Gate.CheckTips(ctx, side, refs)
	if err != nil {
		return d, err
	}
	d.Verdicts = append(onBranch, d.Verdicts...)
	if d.Allowed() {
		return d, nil
	}
	v := d.Refused()[0]
	why := explain.WordingOf(d).Why(v)
	if explain.IsUndecided(v) {
		return d, errors.New(why)
	}
	what := "its detached HEAD"
	if v.Update.Ref != head.Name {
		what = "its own ref " + strings.TrimPrefix(string(v.Update.Ref), string(removal.Ref("")))
	}
	return d, stays(Unproven, "on %s, %s; git branch NAME %s keeps that work", what, why, v.Update.Old.Short())
}
