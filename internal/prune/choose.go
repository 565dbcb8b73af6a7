package prune

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

// matching returns the branches, or the archives, that the patterns choose.
func (p *Pruner) matching(side proof.Side) []proof.Ref {
	return slices.DeleteFunc(slices.Clone(side.Refs), func(ref proof.Ref) bool {
		return ref.Name.Kind() != p.Kind || ref.Target != "" || len(p.Patterns) > 0 && !slices.ContainsFunc(p.Patterns, matcher(ref.Name))
	})
}

// spellings returns the forms of a name that a pattern may match.
func spellings(name proof.RefName) []string {
	forms := []string{name.Short(), string(name)}
	if name.Kind() == proof.Archive {
		forms = append(forms, strings.TrimPrefix(string(name), "refs/")) // That is how the commands print it.
	}
	return forms
}

func matcher(name proof.RefName) func(pattern string) bool {
	forms := spellings(name)
	return func(pattern string) bool {
		return slices.ContainsFunc(forms, func(spelling string) bool { return doublestar.MatchUnvalidated(pattern, spelling) })
	}
}

// isNamed reports whether the user means this very branch, and not just all of them.
func (p *Pruner) isNamed(name proof.RefName) bool {
	return slices.ContainsFunc(p.Patterns, func(pattern string) bool {
		return strings.Trim(strings.TrimPrefix(strings.TrimPrefix(pattern, "refs/"), "heads/"), "*/") != "" && matcher(name)(pattern)
	})
}

// rules says which refs stay, whatever proof they have.
type rules struct {
	*Pruner
	side     proof.Side
	defaults []proof.RefName
	uses     map[proof.RefName]git.Use
}

func (p *Pruner) rules(ctx context.Context, side proof.Side) (_ rules, err error) {
	r := rules{Pruner: p, side: side, defaults: side.DefaultBranches()}
	if p.onRemote() {
		return r, nil
	}
	// A remote that has just been asked may name another default branch than its tracking HEAD does.
	for _, a := range p.answers {
		r.defaults = append(r.defaults, proof.Side{Refs: a.listed}.DefaultBranches()...)
	}
	r.uses, err = p.Gate.Repo.BranchesInUse(ctx)
	return r, err
}

// stays says why a ref is left alone. Given a verdict without a proof, it goes by the ref's name and use.
func (r rules) stays(v proof.Verdict) (Skip, bool) {
	name := v.Update.Ref
	switch unnamedBranch := name.Kind() == proof.Branch && !r.isNamed(name); {
	case slices.Contains(r.defaults, name):
		return newSkip(name, DefaultBranch), true
	case r.side.IsProtected(name):
		return newSkip(name, Protected), true
	case r.uses[name] != "":
		return newSkip(name, useCodes[r.uses[name]]), true
	case unnamedBranch && r.onRemote() && v.Landing == v.Update.Old:
		// Whatever it is called, such a branch follows the default branch, as a deployed one does.
		reason := fmt.Sprintf("marks a commit of %s; name it to delete it", text.Escape(v.Witness.Name.Short()))
		return Skip{Ref: name, Code: LongLived, Reason: reason}, true
	case unnamedBranch && proof.IsLongLived(name):
		return newSkip(name, LongLived), true
	}
	return Skip{}, false
}
