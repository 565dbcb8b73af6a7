// Package explain puts the gate's decisions into words: the evidence, the refusal, the nearest cure, and the command
// that keeps the work. It never changes a verdict.
package explain

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"guard.example/guard/internal/explain/reason"
	"guard.example/guard/internal/gate"
	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

// Wording puts the verdicts of one decision into words. The zero value serves for those that are allowed.
type Wording struct{ whyRefused func(proof.Verdict) string }

// WordingOf returns the words for a decision's verdicts.
func WordingOf(d gate.Decision) Wording { return Wording{reason.For(d.Side, d.Cause)} }

// Why says what a change's proof rests on, or why it has none.
func (w Wording) Why(v proof.Verdict) string {
	if !v.Allowed() {
		return w.whyRefused(v)
	}
	witness := v.Witness.Name.Short()
	switch v.Proof {
	case proof.Ancestor:
		if v.Landing != "" && v.Landing != v.Update.Old {
			return fmt.Sprintf("merged into %s by %s", witness, v.Landing.Short())
		}
		return "its tip is in " + witness
	case proof.Content:
		if v.Pull != "" {
			return fmt.Sprintf("an earlier state of %s, which landed in %s as %s", v.Pull, witness, v.Landing.Short())
		}
		return fmt.Sprintf("landed in %s as %s", witness, v.Landing.Short())
	case proof.Retained:
		return "its tip is on " + string(v.Witness.Name)
	case proof.Carried:
		if witness != "" {
			return witness + " holds every change"
		}
		return "the new tip holds every change"
	case proof.Leased:
		return "whoever rewrites it has seen the old tip"
	case proof.Own:
		return "this account pushed what it drops"
	case proof.Kept:
		return "the old tip is kept"
	case proof.Free:
		if v.Update.Deletes() && !v.Update.Ref.HoldsWork() {
			return "guard judges only branches, tags and archives"
		}
		return "it drops nothing"
	default:
		return string(v.Proof) + " holds"
	}
}

// Allowed returns the one line that an allowed push prints, or "" if it needed no proof.
func Allowed(d gate.Decision) string {
	proven := slices.DeleteFunc(d.Destructive(), func(v proof.Verdict) bool { return v.Proof == proof.Kept })
	switch len(proven) {
	case 0:
		return ""
	case 1:
		v := proven[0]
		return fmt.Sprintf("allowed to %s %s (%s): %s; drops %s",
			Verb(v.Update), v.Update.Ref, v.Proof, Wording{}.Why(v), commits(v.Dropped))
	}
	counts, dropped := map[proof.Proof]int{}, 0
	for _, v := range proven {
		counts[v.Proof]++
		dropped += v.Dropped
	}
	var parts []string
	for _, p := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[p], p))
	}
	return fmt.Sprintf("allowed to %s %d refs (%s); drops %s", commonVerb(proven), len(proven), strings.Join(parts, ", "), commits(dropped))
}

func commits(n int) string { return text.Count(n, "commit", "commits") }

// Spared returns the one line about the changes that go on without a proof, or "" if there are none.
func Spared(d gate.Decision, fallback gate.Fallback) string {
	if len(d.Spared) == 0 {
		return ""
	}
	first := d.Spared[0]
	what, them := string(first.Ref), "it"
	archive := " as " + string(first.Archive)
	restore := "guard restore " + text.Quote(string(first.Ref))
	if more := len(d.Spared) - 1; more > 0 {
		what, them = fmt.Sprintf("%s and %d more", first.Ref, more), "them"
		archive = ", as guard archives shows"
		restore = "guard restore"
	}
	switch fallback {
	case gate.Archive:
		return fmt.Sprintf("found no other copy of %s, and archived %s%s", what, them, archive)
	case gate.KeepBriefly:
		return fmt.Sprintf("found no other copy of %s, and kept %s; not reversible, as filter-repo's clean-up discards every kept tip",
			what, them)
	default:
		return fmt.Sprintf("found no other copy of %s, and kept %s for 30 days; %s brings %[2]s back", what, them, restore)
	}
}

// Verb names what an update does to its ref.
func Verb(u proof.Update) string {
	switch {
	case u.Deletes():
		return "delete"
	case u.Old == "":
		return "create"
	case u.Ref.Kind() == proof.Tag:
		return "move"
	default:
		return "rewrite"
	}
}

func commonVerb(verdicts []proof.Verdict) string {
	first := Verb(verdicts[0].Update)
	if slices.ContainsFunc(verdicts, func(v proof.Verdict) bool { return Verb(v.Update) != first }) {
		return "change"
	}
	return first
}
