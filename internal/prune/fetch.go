package prune

import (
	"cmp"
	"context"
	"slices"

	"guard.example/guard/proof"
)

// maxFailedFetches ends the search for the refs that a remote cannot send.
const maxFailedFetches = 16

// fetch gets the remote's tips that the clone lacks. One ref that the remote cannot send fails a whole fetch, so the
// others are then fetched in halves. fetchErr is why some are still lacking. Without the default branch nothing can be
// decided, and that is the error.
func (p Pruner) fetch(ctx context.Context, side proof.Side) (fetchErr, err error) {
	fetch := func(refs []proof.Ref) error {
		_, err := p.Gate.FetchMissing(ctx, refs, nil)
		return err
	}
	if fetchErr = fetch(side.Refs); fetchErr == nil {
		return nil, nil
	}
	defaults := side.DefaultBranches()
	if err := fetch(slices.DeleteFunc(slices.Clone(side.Refs), func(ref proof.Ref) bool { return !slices.Contains(defaults, ref.Name) })); err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	failed := [][]proof.Ref{side.Refs}
	for i := 0; i < min(len(failed), maxFailedFetches); i++ {
		if refs := failed[i]; len(refs) > 1 {
			for half := range slices.Chunk(refs, (len(refs)+1)/2) {
				if fetch(half) != nil {
					failed = append(failed, half)
				}
			}
		}
	}
	return fetchErr, context.Cause(ctx)
}
