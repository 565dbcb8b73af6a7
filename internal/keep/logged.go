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

// recordsOfNameless returns the records that name the tips of nameless wrappers. A wrapper's records are written together,
// so reading ends after the last wrapper's.
func recordsOfNameless(dir state.Dir, wrappers []wrapper) (records []audit.Record, _ error) {
	nameless, unseen := map[proof.ID]bool{}, map[proof.ID]bool{}
	for _, w := range wrappers {
		if w.nameless() {
			nameless[w.id], unseen[w.id] = true, true
		}
	}
	for r, err := range audit.Newest(dir) {
		switch {
		case errors.Is(err, audit.ErrDamaged):
		case nameless[r.Wrapper]:
			records = append(records, r)
			delete(unseen, r.Wrapper)
		case err != nil || len(unseen) == 0:
			return records, err
		}
	}
	return records, nil
}

// maxExpired is how many records are tried for a tip whose wrapper has expired, and which git may not have discarded yet.
const maxExpired = 100

// recordsNaming returns the newest records that kept a tip of a ref, or a tip whose id starts as typed.
func recordsNaming(dir state.Dir, refOrID string) (records []audit.Record, _ error) {
	names, prefix := git.Spellings(refOrID), strings.ToLower(refOrID)
	// JSON writes the plain start of a name as it is.
	plain := refOrID
	if end := strings.IndexFunc(plain, func(r rune) bool { return r > '~' || r == '"' }); end >= 0 {
		plain = plain[:end]
	}
	hasID := func(id proof.ID) bool { return len(prefix) >= minAbbrev && strings.HasPrefix(string(id), prefix) }
	for r, err := range audit.Newest(dir, plain, prefix) {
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
