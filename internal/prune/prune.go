// Package prune finds the branches that the default branch contains, and deletes them: each proven again at the last
// moment, and only at the proven tip.
package prune

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"guard.example/guard/internal/gate"
	"guard.example/guard/internal/git"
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
}

// Skip is a branch that is left alone, and why.
type Skip struct {
	Ref    proof.RefName `json:"ref"`
	Reason string        `json:"reason"`
}

func (r *Result) skip(name proof.RefName, reason string) {
	r.Skipped = append(r.Skipped, Skip{name, reason})
}

// ValidatePatterns names the first pattern that is malformed.
func ValidatePatterns(patterns []string) error {
	for _, pattern := range patterns {
		if !doublestar.ValidatePattern(pattern) {
			return fmt.Errorf("%q is not a valid pattern", pattern)
		}
	}
	return nil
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
		matches := func(pattern string) bool {
			return doublestar.MatchUnvalidated(pattern, ref.Name.Short()) || doublestar.MatchUnvalidated(pattern, string(ref.Name))
		}
		return ref.Name.Kind() != proof.Branch || ref.Target != "" || len(p.Patterns) > 0 && !slices.ContainsFunc(p.Patterns, matches)
	}))
}

// prove sorts out the contained branches into those that may go and those that stay.
func (p Pruner) prove(ctx context.Context, side proof.Side, branches []proof.Ref) (result Result, err error) {
	var uses map[proof.RefName]git.Use
	if p.onRemote() {
		_, err = p.Gate.FetchLacking(ctx, side, nil)
	} else {
		uses, err = p.Gate.Repo.BranchesInUse(ctx)
	}
	if err != nil {
		return Result{}, err
	}
	done := p.Working(len(branches))
	d, err := p.Gate.Check(ctx, side, branches)
	done()
	if err = cmp.Or(err, d.Cause); err != nil {
		return Result{}, err
	}
	defaults := d.Side.DefaultBranches()
	for _, v := range d.Verdicts {
		switch name := v.Update.Ref; {
		case !v.Proof.Contains() || slices.Contains(defaults, name):
		case d.Side.IsProtected(name):
			result.skip(name, "protected")
		case uses[name] != "":
			result.skip(name, string(uses[name]))
		case p.onRemote() && len(p.Patterns) == 0 && v.Landing == v.Update.Old:
			// production and staging follow the default branch, and are not done with.
			result.skip(name, fmt.Sprintf("marks a commit of %s; name it to delete it", v.Witness.Name.Short()))
		default:
			result.Deleted = append(result.Deleted, v)
		}
	}
	return result, nil
}
