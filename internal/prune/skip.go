package prune

import (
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
}

// Code names why a ref is left alone. For one that could not be decided it is the verdict's [proof.Reason].
type Code string

// Why a contained branch stays.
const (
	Protected    Code = "protected"
	LongLived    Code = "long_lived"
	CheckedOut   Code = "checked_out"
	Rebasing     Code = "rebasing"
	Bisecting    Code = "bisecting"
	Moved        Code = "moved"
	NotContained Code = "not_contained"
	Locked       Code = "locked"
	Rejected     Code = "rejected"
	Failed       Code = "failed"
)

var reasons = map[Code]string{
	Protected:    "protected",
	LongLived:    "long-lived; name it to delete it",
	CheckedOut:   string(git.CheckedOut),
	Rebasing:     string(git.Rebasing),
	Bisecting:    string(git.Bisecting),
	Moved:        "moved since it was proven",
	NotContained: "no longer contained",
	Locked:       "locked",
	Rejected:     "rejected by the remote",
	Failed:       "not deleted",
}

var useCodes = map[git.Use]Code{git.CheckedOut: CheckedOut, git.Rebasing: Rebasing, git.Bisecting: Bisecting}

func (r *Result) skip(name proof.RefName, code Code) {
	r.Skipped = append(r.Skipped, Skip{name, code, reasons[code]})
}

// Undecided lists the refs for which a decision has neither a proof nor a finding that work would be lost.
func Undecided(d gate.Decision) []Skip {
	undecided, words := []Skip{}, explain.WordingOf(d)
	for _, v := range d.Verdicts {
		if v.Reason == proof.Undecided || v.Reason == proof.MissingObject {
			undecided = append(undecided, Skip{v.Update.Ref, Code(v.Reason), text.Escape(words.Why(v))})
		}
	}
	return undecided
}

// longLived matches the short names of branches that are merged again and again, and are never done with.
var longLived = []string{
	"main", "master", "trunk", "develop", "dev", "next", "stable", "staging", "production", "gh-pages", "release/*/**", "release-*",
}
