// Package prune finds the branches that the default branch contains, and deletes them: each proven again at the last
// moment, and only at the proven tip.
package prune

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"guard.example/guard/internal/gate"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

// Pruner prunes the gate's remote or, if it has none, its repository.
type Pruner struct {
	Gate gate.Gate
	// Patterns match short or full branch names. With none, every branch is looked at.
	Patterns []string
	// Working is called before slow work that cannot prompt. It returns what to call afterwards.
	Working func(branches int) (done func())
}

// Result is a plan, or what came of one.
type Result struct {
	Deleted []proof.Verdict
	// Skipped lists the contained branches that are left alone.
	Skipped []Skip
	// Undecided lists the branches that may or may not be contained.
	Undecided []Skip
}

func (p Pruner) onRemote() bool { return p.Gate.Remote != git.Remote{} }

func (p Pruner) side(ctx context.Context) (proof.Side, error) {
	if p.onRemote() {
		return p.Gate.RemoteSide(ctx)
	}
	return p.Gate.OwnSide(ctx, p.Gate.OwnPlace())
}

// Plan lists what Apply would delete.
func (p Pruner) Plan(ctx context.Context) (Result, error) {
	side, err := p.side(ctx)
	if err != nil {
		return Result{}, err
	}
	return p.prove(ctx, side, slices.DeleteFunc(slices.Clone(side.Refs), func(ref proof.Ref) bool {
		return ref.Name.Kind() != proof.Branch || ref.Target != "" || len(p.Patterns) > 0 && !slices.ContainsFunc(p.Patterns, matcher(ref.Name))
	}))
}

func matcher(name proof.RefName) func(pattern string) bool {
	return func(pattern string) bool {
		return doublestar.MatchUnvalidated(pattern, name.Short()) || doublestar.MatchUnvalidated(pattern, string(name))
	}
}

// isNamed reports whether the user means this very branch, and not just all of them.
func (p Pruner) isNamed(name proof.RefName) bool {
	return slices.ContainsFunc(p.Patterns, func(pattern string) bool {
		return strings.Trim(strings.TrimPrefix(strings.TrimPrefix(pattern, "refs/"), "heads/"), "*/") != "" && matcher(name)(pattern)
	})
}

// prove sorts out the contained branches into those that may go and those that stay.
func (p Pruner) prove(ctx context.Context, side proof.Side, branches []proof.Ref) (result Result, err error) {
	var uses map[proof.RefName]git.Use
	var fetchErr error
	if p.onRemote() {
		fetchErr, err = p.fetch(ctx, side)
	} else {
		uses, err = p.Gate.Repo.BranchesInUse(ctx)
	}
	if err != nil {
		return Result{}, err
	}
	done := p.Working(len(branches))
	d, err := p.Gate.Check(ctx, side, branches)
	done()
	if err = cmp.Or(err, context.Cause(ctx)); err != nil {
		return Result{}, err
	}
	d.Cause = cmp.Or(d.Cause, fetchErr)
	result.Undecided = Undecided(d)
	defaults := d.Side.DefaultBranches()
	for _, v := range d.Verdicts {
		switch name := v.Update.Ref; {
		case !v.Proof.Contains() || slices.Contains(defaults, name):
		case d.Side.IsProtected(name):
			result.skip(name, Protected)
		case uses[name] != "":
			result.skip(name, useCodes[uses[name]])
		case p.onRemote() && v.Landing == v.Update.Old && !p.isNamed(name):
			// Whatever it is called, such a branch follows the default branch, as a deployed one does.
			reason := fmt.Sprintf("marks a commit of %s; name it to delete it", text.Escape(v.Witness.Name.Short()))
			result.Skipped = append(result.Skipped, Skip{name, LongLived, reason})
		case slices.ContainsFunc(longLived, matcher(name)) && !p.isNamed(name):
			result.skip(name, LongLived)
		default:
			result.Deleted = append(result.Deleted, v)
		}
	}
	return result, nil
}
