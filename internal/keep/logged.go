package keep

import (
	"errors"
	"slices"
	"strings"

	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/state"
	"guard.example/guard/proof"
)

// recordsOfNameless returns the records that name the tips of nameless wrappers, as far as the filter wants them.
func recordsOfNameless(dir state.Dir, wrappers []wrapper, f filter) (records []audit.Record, _ error) {
	for r, err := range audit.NewestOf(dir, namelessIDs(wrappers), f.words()...) {
		switch {
		case errors.Is(err, audit.ErrDamaged):
		case err != nil:
			return records, err
		case f.passesName(r.Ref) || slices.ContainsFunc(r.Kept, f.passesID):
			records = append(records, r)
		}
	}
	return records, nil
}

// maxExpired is how many records are tried for a tip whose wrapper has expired, and which git may not have discarded yet.
const maxExpired = 100

// recordsNaming returns the newest records that kept a tip of a ref, or a tip whose id starts as typed.
func recordsNaming(dir state.Dir, refOrID string) (records []audit.Record, _ error) {
	names, prefix := git.Spellings(refOrID), strings.ToLower(refOrID)
	hasID := func(id proof.ID) bool { return len(prefix) >= minAbbrev && strings.HasPrefix(string(id), prefix) }
	for r, err := range audit.Newest(dir, plainStart(refOrID), prefix) {
		switch {
		case errors.Is(err, audit.ErrDamaged):
		case err != nil || len(records) == maxExpired:
			return records, err
		case len(r.Kept) > 0 && slices.Contains(names, r.Ref), slices.ContainsFunc(r.Kept, hasID):
			records = append(records, r)
		}
	}
	return records, nil
}
