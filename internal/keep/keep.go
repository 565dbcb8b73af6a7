// Package keep holds on to the tips that guard lets go, and brings them back.
//
// One operation's tips become the parents of a wrapper commit, whose message names them. It goes into the reflog of a
// root ref. git's own reflog expiry is the only thing that discards them.
package keep

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/state"
	"guard.example/guard/proof"
)

// When says when refs are written.
type When int

const (
	// Now writes them at once.
	Now When = iota
	// AfterTransaction only notes them, for FlushJournal: on reftable no ref can be written while a transaction is prepared.
	AfterTransaction
)

// Save keeps objects of any type, and returns the wrapper that holds them.
func Save(ctx context.Context, repo *git.Repo, tips []Tip, when When) (proof.ID, error) {
	var mover git.Mover
	if when == Now {
		mover = startMover(ctx, repo)
		defer mover.Close()
	}
	wrapper, objects, err := wrap(ctx, repo, tips)
	if err == nil {
		err = repo.WriteObjects(ctx, append(objects, emptyTree, anchor(repo.Hash)))
	}
	switch {
	case err != nil:
	case when == AfterTransaction:
		err = appendSynced(ctx, repo, journalFile, []byte(wrapper+"\n"))
	default:
		err = addToReflog(ctx, repo, mover, wrapper)
	}
	if err != nil {
		return "", fmt.Errorf("cannot keep the old tip: %w", err)
	}
	writeSummary(state.In(repo.CommonDir), wrapper, tips)
	return wrapper, nil
}

// ErrReflog means that the earlier tips of some branch cannot be found out.
var ErrReflog = errors.New("cannot read a reflog")

// Earlier returns, for each deleted branch, the tips that its reflog holds and that none of the deleted tips reaches.
func Earlier(ctx context.Context, repo *git.Repo, deleted []proof.Ref) (map[proof.RefName][]proof.ID, error) {
	names, seen := make([]proof.RefName, len(deleted)), map[proof.ID]bool{}
	for i, ref := range deleted {
		names[i] = ref.Name
		seen[ref.ID] = true
	}
	logs, err := repo.Reflogs(ctx, names)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrReflog, err)
	}
	var values []proof.ID
	reflogs := make(map[proof.RefName][]proof.ID, len(names))
	for _, name := range names {
		reflogs[name] = logs[name].Values()
		for _, id := range reflogs[name] {
			if !seen[id] {
				seen[id] = true
				values = append(values, id)
			}
		}
	}
	if len(values) == 0 {
		return nil, nil
	}
	// Misled by dates, git may list too much, and never too little.
	unreached, err := repo.Unreached(ctx, values, git.IDs(deleted))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrReflog, err)
	}
	for name, ids := range reflogs {
		slices.Sort(ids)
		reflogs[name] = slices.DeleteFunc(slices.Compact(ids), func(id proof.ID) bool { return !unreached[id] })
	}
	return reflogs, nil
}
