package gate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

// Wording puts the verdicts of one decision into words.
type Wording struct {
	cause    error
	withheld []proof.Proof
	defaults []proof.RefName
}

// Wording returns the words for the decision's verdicts.
func (d Decision) Wording() Wording {
	return Wording{cause: d.Cause, withheld: d.Side.Withheld, defaults: d.Side.DefaultBranches()}
}

// Why says what a change's proof rests on, or why it has none.
func (w Wording) Why(v proof.Verdict) string {
	if v.Allowed() {
		return evidence(v)
	}
	switch v.Reason {
	case proof.Unproven:
		return w.whyUnproven(v)
	case proof.Annotated:
		return "no other ref names its annotated tag"
	case proof.NeedsArchive:
		return "it is the default branch or protected, and no archive holds its tip"
	case proof.DefaultBranch:
		return "it is the default branch"
	case proof.ReservedName:
		return "the name is reserved"
	case proof.MissingObject:
		if w.cause != nil {
			return w.cause.Error()
		}
		if v.Update.Deletes() {
			return fmt.Sprintf("object %s is missing", v.Update.Old)
		}
		return fmt.Sprintf("object %s or %s is missing", v.Update.Old, v.Update.New)
	default:
		return fmt.Sprint(w.cause)
	}
}

func (w Wording) whyUnproven(v proof.Verdict) string {
	commits := text.Count(v.AtStake, "commit is", "commits are")
	home := slices.IndexFunc(w.defaults, func(name proof.RefName) bool { return name != v.Update.Ref })
	switch {
	case v.AtStake == 0 && len(w.withheld) > 0:
		return "no proof holds that the settings accept"
	case v.AtStake == 0:
		return "its tip is on no other ref"
	case home < 0:
		return commits + " on no other ref"
	default:
		return fmt.Sprintf("%s neither in %s nor on another ref", commits, w.defaults[home].Short())
	}
}

func evidence(v proof.Verdict) string {
	witness := v.Witness.Name.Short()
	switch v.Proof {
	case proof.Ancestor:
		if v.Landing != "" && v.Landing != v.Update.Old {
			return fmt.Sprintf("merged into %s by %s", witness, v.Landing.Short())
		}
		return "its tip is in " + witness
	case proof.Content:
		return fmt.Sprintf("landed in %s as %s", witness, v.Landing.Short())
	case proof.Retained:
		return "its tip is on " + string(v.Witness.Name)
	case proof.Carried:
		return "the new tip holds every change"
	case proof.Leased:
		return "whoever rewrites it has seen the old tip"
	case proof.Kept:
		return "the old tip is kept"
	default:
		return "it drops nothing"
	}
}

// Notice returns the one line that an allowed push prints, or "" if it needed no proof.
func (d Decision) Notice() string {
	proven := slices.DeleteFunc(d.destructive(), func(v proof.Verdict) bool { return v.Proof == proof.Kept })
	switch len(proven) {
	case 0:
		return ""
	case 1:
		v := proven[0]
		return fmt.Sprintf("allowed to %s %s (%s): %s", Verb(v.Update), v.Update.Ref, v.Proof, evidence(v))
	}
	counts := map[proof.Proof]int{}
	for _, v := range proven {
		counts[v.Proof]++
	}
	var parts []string
	for _, p := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[p], p))
	}
	return fmt.Sprintf("allowed to %s %d refs (%s)", commonVerb(proven), len(proven), strings.Join(parts, ", "))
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
