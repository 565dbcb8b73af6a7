package prune

import (
	"slices"

	"guard.example/guard/internal/explain"
	"guard.example/guard/internal/gate"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

// Skip is a ref that is left alone, and why: in a code for programs, and in words for people.
type Skip struct {
	Ref    proof.RefName `json:"ref"`
	Code   Code          `json:"code"`
	Reason string        `json:"reason"`
	// Archive is set if the branch had been archived before it turned out that it stays.
	Archive proof.RefName `json:"archive,omitempty"`

	// cause is set if the ref stays because something failed.
	cause error
}

// Code names why a ref is left alone. For one that could not be decided it is the verdict's [proof.Reason].
type Code string

// Why a ref stays.
const (
	DefaultBranch Code = "default_branch"
	Protected     Code = "protected"
	LongLived     Code = "long_lived"
	CheckedOut    Code = "checked_out"
	Rebasing      Code = "rebasing"
	Bisecting     Code = "bisecting"
	Moved         Code = "moved"
	NotContained  Code = "not_contained"
	Annotated     Code = "annotated"
	Unproven      Code = "unproven"
	NotArchived   Code = "not_archived"
	Locked        Code = "locked"
	Rejected      Code = "rejected"
	Failed        Code = "failed"
)

// NoAnswer is the code of a remote that could not be asked.
const NoAnswer Code = "unreachable"

var reasons = map[Code]string{
	DefaultBranch: "the default branch",
	Protected:     "protected",
	LongLived:     "long-lived; name it to delete it",
	CheckedOut:    string(git.CheckedOut),
	Rebasing:      string(git.Rebasing),
	Bisecting:     string(git.Bisecting),
	Moved:         "moved since it was proven",
	NotContained:  "no longer contained",
	Annotated:     "no tag names its annotated tag",
	Unproven:      "the settings accept no archive as proof",
	NotArchived:   "could not be archived",
	Locked:        "locked",
	Rejected:      "rejected by the remote",
	Failed:        "not deleted",
}

var useCodes = map[git.Use]Code{git.CheckedOut: CheckedOut, git.Rebasing: Rebasing, git.Bisecting: Bisecting}

func newSkip(name proof.RefName, code Code) Skip {
	return Skip{Ref: name, Code: code, Reason: reasons[code]}
}

func (r *Result) skip(name proof.RefName, code Code) {
	r.Skipped = append(r.Skipped, newSkip(name, code))
}

// fail skips a ref that should have gone. The others go on, and the command fails at its end.
func (r *Result) fail(name proof.RefName, code Code, cause error) {
	r.Skipped = append(r.Skipped, Skip{Ref: name, Code: code, Reason: reasons[code], cause: cause})
}

// firstFailure returns why the first ref that should have gone is still there, or nil.
func (r *Result) firstFailure() error {
	if i := slices.IndexFunc(r.Skipped, func(s Skip) bool { return s.cause != nil }); i >= 0 {
		return r.Skipped[i].cause
	}
	return nil
}

func (r *Result) addLeftAlone(other Result) {
	r.Skipped = append(r.Skipped, other.Skipped...)
	r.Undecided = append(r.Undecided, other.Undecided...)
	r.Notes = append(r.Notes, other.Notes...)
}

// Undecided lists the refs for which a decision has neither a proof nor a finding that work would be lost.
func Undecided(d gate.Decision) []Skip {
	undecided := []Skip{}
	words := explain.WordingOf(d)
	for _, v := range d.Verdicts {
		if explain.IsUndecided(v) {
			undecided = append(undecided, Skip{Ref: v.Update.Ref, Code: Code(v.Reason), Reason: text.Escape(words.Why(v))})
		}
	}
	return undecided
}
