// Package reason says in one phrase why an update is refused. It stands apart from package explain because the gate
// stores the phrase in the log.
package reason

import (
	"fmt"
	"slices"

	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

// Reasons holds what the phrases for one operation draw on.
type Reasons struct {
	cause    error
	withheld []proof.Proof
	defaults []proof.RefName
}

// For returns the reasons for refusals on a side. cause is why some verdicts are undecided.
func For(side proof.Side, cause error) Reasons {
	return Reasons{cause: cause, withheld: side.Withheld, defaults: side.DefaultBranches()}
}

// Why says why a verdict has no proof.
func (r Reasons) Why(v proof.Verdict) string {
	switch v.Reason {
	case proof.Unproven:
		return r.whyUnproven(v)
	case proof.Annotated:
		return "no other ref names its annotated tag"
	case proof.NeedsArchive:
		return "it is the default branch or protected, and no archive holds its tip"
	case proof.DefaultBranch:
		return "it is the default branch"
	case proof.ReservedName:
		return "the name is reserved"
	case proof.MissingObject:
		if r.cause != nil {
			return r.cause.Error()
		}
		if v.Update.Deletes() {
			return fmt.Sprintf("object %s is missing", v.Update.Old)
		}
		return fmt.Sprintf("object %s or %s is missing", v.Update.Old, v.Update.New)
	default:
		return fmt.Sprint(r.cause)
	}
}

func (r Reasons) whyUnproven(v proof.Verdict) string {
	commits := text.Count(v.AtStake, "commit is", "commits are")
	other := slices.IndexFunc(r.defaults, func(name proof.RefName) bool { return name != v.Update.Ref })
	switch {
	case v.AtStake == 0 && len(r.withheld) > 0:
		return "no proof holds that the settings accept"
	case v.AtStake == 0:
		return "its tip is on no other ref"
	case other < 0:
		return commits + " on no other ref"
	default:
		return fmt.Sprintf("%s neither in %s nor on another ref", commits, r.defaults[other].Short())
	}
}
