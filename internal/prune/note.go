package prune

import (
	"context"
	"fmt"
	"slices"

	"guard.example/guard/internal/explain"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

// Note says why a plan lacks something that the user may have expected in it.
type Note struct {
	Code   Code   `json:"code"`
	Reason string `json:"reason"`
}

// The codes that only notes have.
const (
	NoMatch         Code = "no_match"
	NoDefaultBranch Code = "no_default_branch"
	Shallow         Code = "shallow"
	OnlyArchive     Code = "only_archive"
)

// ShallowNotes returns the note for a user who misses a proof, if the clone is shallow.
func ShallowNotes(ctx context.Context, repo *git.Repo) []Note {
	if words := explain.Shallow(ctx, repo); words != "" {
		return []Note{{Shallow, words}}
	}
	return nil
}

func (r *Result) note(code Code, format string, args ...any) {
	r.Notes = append(r.Notes, Note{code, text.Escape(fmt.Sprintf(format, args...))})
}

// noteUnmatched names the patterns that choose none of the refs.
func (p *Pruner) noteUnmatched(plan *Result, refs []proof.Ref) {
	kind := "branch"
	if p.Kind == proof.Archive {
		kind = "archive"
	}
	for _, pattern := range p.Patterns {
		if !slices.ContainsFunc(refs, func(ref proof.Ref) bool { return matcher(ref.Name)(pattern) }) {
			plan.note(NoMatch, "no %s matches %s", kind, text.Quote(pattern))
		}
	}
}

// notePassedOver says why a ref that the user has spelled out is in none of the plan's lists.
func (p *Pruner) notePassedOver(plan *Result, side proof.Side, refs []proof.Ref) {
	defaults := side.DefaultBranches()
	if len(defaults) == 0 && len(refs) > 0 {
		plan.note(NoDefaultBranch, "no default branch is known; %s", howToNameDefault(side))
		return
	}
	isPattern := func(spelling string) bool { return slices.Contains(p.Patterns, spelling) }
	for _, ref := range refs {
		switch {
		case !slices.ContainsFunc(spellings(ref.Name), isPattern) || plan.lists(ref.Name):
		case slices.Contains(defaults, ref.Name):
			plan.note(DefaultBranch, "%s is the default branch", ref.Name.Short())
		case slices.ContainsFunc(side.Withheld, proof.Proof.Contains):
			plan.note(NotContained, "%s has not landed by a proof that the settings accept", ref.Name.Short())
		case p.Kind == proof.Archive:
			plan.note(NotContained, "the archive %s has not landed", ref.Name.Short())
		default:
			plan.note(NotContained, "%s has not landed; guard drop takes such a branch", ref.Name.Short())
		}
	}
}

// noteShallow is for a plan that passes over some ref as not contained.
func (p *Pruner) noteShallow(ctx context.Context, plan *Result, side proof.Side, refs []proof.Ref) {
	defaults := side.DefaultBranches()
	others := slices.DeleteFunc(slices.Clone(refs), func(ref proof.Ref) bool { return slices.Contains(defaults, ref.Name) })
	if len(plan.Deleted)+len(plan.Skipped) < len(others) {
		plan.Notes = append(plan.Notes, ShallowNotes(ctx, p.Gate.Repo)...)
	}
}

func howToNameDefault(side proof.Side) string {
	switch {
	case side.Place == proof.Remote:
		return "the remote's HEAD names no branch"
	case slices.Contains(side.Remotes, "origin"):
		return "git remote set-head origin --auto asks for it"
	case len(side.Remotes) > 0:
		return fmt.Sprintf("git remote set-head %s --auto asks for it", text.Quote(side.Remotes[0]))
	default:
		return "git config init.defaultBranch NAME names it"
	}
}

func (r *Result) lists(name proof.RefName) bool {
	isRef := func(s Skip) bool { return s.Ref == name }
	return slices.ContainsFunc(r.Deleted, func(v proof.Verdict) bool { return v.Update.Ref == name }) ||
		slices.ContainsFunc(r.Skipped, isRef) || slices.ContainsFunc(r.Undecided, isRef)
}
