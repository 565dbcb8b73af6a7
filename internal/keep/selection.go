package keep

import (
	"slices"
	"strings"

	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// maxChanges is how many changes of a ref are looked at for tips that hold more. The log must yield one more
// than that of each kind, for a selection to be complete.
const maxChanges = audit.MaxAlike - 1

// selection takes the tips that pass a filter, the newest first. Past maxChanges, it takes only those that bear on the choice.
type selection struct {
	filter
	spellings []proof.RefName
	changes   int
	classes   map[tipClass]bool
	// settled says that no older tip can be chosen, or make the choice ambiguous.
	settled bool
}

// tipClass is all that the choice among tips goes by, apart from their age.
type tipClass struct {
	ref          proof.RefName
	id           proof.ID
	own, earlier bool
}

func newSelection(f filter) *selection {
	return &selection{filter: f, spellings: git.Spellings(f.typed), classes: map[tipClass]bool{}}
}

func (s *selection) take(tip Tip) bool {
	if !s.passes(tip) {
		return false
	}
	class := tipClass{own: tip.Remote == "", earlier: tip.Earlier}
	if slices.Contains(s.spellings, tip.Ref) {
		class.ref = tip.Ref
	}
	if s.passesID(tip.ID) {
		class.id = tip.ID
	}
	if !tip.Earlier {
		s.changes++
	}
	if s.changes > maxChanges && s.classes[class] {
		return false
	}
	s.classes[class] = true
	s.settled = s.settled || s.settles(tip)
	return true
}

// settles is false for a tag's short name, which an older branch would take, and for an abbreviated id.
func (s *selection) settles(tip Tip) bool {
	named := tip.Ref == proof.Branch.Ref(s.typed)
	if strings.HasPrefix(s.typed, "refs/") {
		named = string(tip.Ref) == s.typed
	}
	return tip.Remote == "" && (named && !tip.Earlier || string(tip.ID) == s.prefix)
}

// complete reports whether nothing older is of any use.
func (s *selection) complete() bool { return s.settled && s.changes > maxChanges }
