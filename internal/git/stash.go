package git

import (
	"context"
	"slices"

	"guard.example/guard/proof"
)

// Stashes returns the stashes, the newest first. top is the value of [Stash], or zero if there is no such ref.
func (r *Repo) Stashes(ctx context.Context, top proof.ID) ([]ReflogEntry, error) {
	if top == "" {
		return nil, nil
	}
	logs, err := r.Reflogs(ctx, []proof.RefName{Stash})
	log := slices.DeleteFunc(logs[Stash], func(entry ReflogEntry) bool { return entry.New == "" })
	if len(log) == 0 || log[len(log)-1].New != top {
		log = append(log, ReflogEntry{New: top}) // The reflog has expired, or the ref was written without it.
	}
	slices.Reverse(log)
	return log, err
}
