package proof

// rule is one cell of the rule table. The zero value refuses.
type rule struct {
	// granted is Free or Kept if the change needs no proof.
	granted Proof
	// proofs are those that would let the change through.
	proofs []Proof
	// refusal is the reason if none holds. NeedsArchive and Annotated also narrow what Retained and Carried mean.
	refusal Reason
}

var (
	free     = rule{granted: Free}
	kept     = rule{granted: Kept}
	deletion = rule{proofs: []Proof{Ancestor, Content, Retained, Carried}, refusal: Unproven}
)

// ruleByName returns the rule for an update if its ref's name decides, without a look at history or settings.
func ruleByName(place Place, u Update) (_ rule, decided bool) {
	kind := u.Ref.Kind()
	switch {
	case place < Remote || place > KeepOnly:
		return rule{refusal: Undecided}, true
	case place.isPush() && kind == Reserved:
		return rule{refusal: ReservedName}, true
	case u.Old == "", u.Old == u.New, kind == Pull, kind == Review:
		return free, true
	case place.isPush():
		return rule{}, false
	case !u.Ref.HoldsWork():
		return free, true
	case kind == Branch && !u.Deletes():
		// The reflog holds the tip, and git changes the work tree before it asks.
		return free, true
	case place == KeepOnly, kind == Tag && !u.Deletes():
		return kept, true
	default:
		return rule{}, false
	}
}

// facts is what the rest of the table asks about an update.
type facts struct {
	fastForward, annotated, isDefault, protected bool
}

// ruleFor returns the rule for an update that ruleByName left open.
func ruleFor(place Place, u Update, is facts) rule {
	kind := u.Ref.Kind()
	switch {
	case is.fastForward:
		return free
	case place == Clone:
		return deletion
	case is.isDefault && u.Deletes():
		return rule{refusal: DefaultBranch}
	case is.isDefault, is.protected:
		// Other proofs rest on these refs.
		return rule{proofs: []Proof{Retained}, refusal: NeedsArchive}
	case !u.Ref.HoldsWork() && place == Server:
		return kept
	case !u.Ref.HoldsWork():
		return free
	case is.annotated && kind == Tag:
		return rule{proofs: []Proof{Retained, Carried}, refusal: Annotated}
	case is.annotated:
		// An archive may be the last ref to name the tag object for which it vouched.
		return rule{proofs: []Proof{Retained}, refusal: Annotated}
	case u.Deletes(), kind != Branch:
		return deletion
	default:
		return rule{proofs: []Proof{Ancestor, Content, Retained, Carried, Leased, Own}, refusal: Unproven}
	}
}

// mayFastForward reports whether the update could be a fast-forward. A tag never is: it is not meant to move.
func mayFastForward(u Update) bool { return u.Old != "" && !u.Deletes() && u.Ref.Kind() != Tag }
