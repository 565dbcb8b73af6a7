package keep

import (
	"errors"
	"path"
	"slices"

	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/state"
	"guard.example/guard/proof"
)

func loggedTip(r audit.Record, id proof.ID) Tip {
	return Tip{ID: id, Ref: r.Ref, Remote: r.Remote, Earlier: id != r.Old}
}

// maxExpired is how many records are tried for a tip whose wrapper has expired, and which git may not have discarded yet.
const maxExpired = 100

// recordsNaming returns the newest records that kept a tip of the ref that was typed, or a tip whose id starts as typed.
func recordsNaming(dir state.Dir, f filter) (records []audit.Record, _ error) {
	names := git.Spellings(f.typed)
	search := audit.Search{RefEnds: []string{path.Base(f.typed)}, IDStart: f.prefix}
	for r, err := range search.Newest(dir) {
		switch {
		case errors.Is(err, audit.ErrDamaged):
		case err != nil || len(records) == maxExpired:
			return records, err
		case len(r.Kept) > 0 && slices.Contains(names, r.Ref), slices.ContainsFunc(r.Kept, f.passesID):
			records = append(records, r)
		}
	}
	return records, nil
}
