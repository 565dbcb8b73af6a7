// Package reason says in one phrase why an update is refused. It stands apart from package explain because the gate
// stores the phrase in the log.
package reason

import (
	"fmt"
	"slices"

	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

// For returns the phrases for the refusals on a side. cause is why some verdicts are undecided.
func For(side proof.Side, cause error) func(proof.Verdict) string {
	defaults := side.DefaultBranches()
	return func(v proof.Verdict) string {
		switch u := v.Update; {
		case v.Reason == proof.Unproven:
			return unproven(v, side, defaults)
		case v.Reason == proof.Annotated:
			return "no other ref names its annotated tag"
		case v.Reason == proof.NeedsArchive:
			return "it is the default branch or protected, and no archive holds its tip"
		case v.Reason == proof.DefaultBranch:
			return "it is the default branch"
		case v.Reason == proof.ReservedName:
			return "the name is reserved"
		case v.Reason != proof.MissingObject || cause != nil:
			return fmt.Sprint(cause)
		case side.Place == proof.Remote:
			return "this clone lacks its commits"
		case u.Deletes():
			return fmt.Sprintf("object %s is missing", u.Old)
		default:
			return fmt.Sprintf("object %s or %s is missing", u.Old, u.New)
		}
	}
}

func unproven(v proof.Verdict, side proof.Side, defaults []proof.RefName) string {
	commits := text.Count(v.AtStake, "commit is", "commits are")
	other := slices.IndexFunc(defaults, func(name proof.RefName) bool { return name != v.Update.Ref })
	switch {
	case v.AtStake == 0 && len(side.Withheld) > 0:
		return "no proof holds that the settings accept"
	case v.AtStake == 0:
		return "its tip is on no other ref"
	case other < 0:
		return commits + " on no other ref"
	default:
		return fmt.Sprintf("%s neither in %s nor on another ref", commits, defaults[other].Short())
	}
}
