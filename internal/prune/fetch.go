package prune

import (
	"cmp"
	"context"
	"slices"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// maxFailedFetches ends the search for the refs that a remote cannot send.
const maxFailedFetches = 16

// remoteSide lists the refs of the remote that is being pruned.
func (p *Pruner) remoteSide(ctx context.Context) (proof.Side, error) {
	if p.Fetch || p.Kind == proof.Archive {
		var cancel context.CancelFunc
		ctx, cancel = p.connect(ctx, p.Gate.Remote)
		defer cancel()
	}
	side, err := p.Gate.RemoteSide(ctx)
	if fetched := p.withFetched(nil); err == nil && len(fetched) > 0 {
		side.Upstream, err = p.Gate.UpstreamTip(ctx, fetched)
	}
	if p.listing == nil {
		p.listing = &answer{remote: p.Gate.Remote}
		p.answers = append(p.answers, p.listing)
	}
	p.listing.listed = side.Refs
	return side, err
}

// fetch gets those of the remote's tips that the clone lacks: of the refs in question, and of the branches that may
// contain them. One ref that the remote cannot send fails a whole fetch, so the others are then fetched in halves.
// fetchErr is why some are still lacking. Without the default branch nothing can be decided, and that is the error.
func (p *Pruner) fetch(ctx context.Context, side proof.Side, refs []proof.Ref) (fetchErr, err error) {
	if !p.onRemote() || len(refs) == 0 {
		return nil, nil
	}
	defaults, inQuestion := side.DefaultBranches(), git.ByName(refs)
	wanted := slices.DeleteFunc(slices.Clone(side.Refs), func(ref proof.Ref) bool {
		return inQuestion[ref.Name].Name == "" && !slices.Contains(defaults, ref.Name) && !side.IsProtected(ref.Name)
	})
	fetch := func(refs []proof.Ref) error {
		_, err := p.Gate.FetchMissing(ctx, refs, nil)
		return err
	}
	fetchErr = fetch(wanted)
	if fetchErr == nil {
		return nil, nil
	}
	needed := slices.DeleteFunc(slices.Clone(wanted), func(ref proof.Ref) bool { return !slices.Contains(defaults, ref.Name) })
	if err := fetch(needed); err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	failed := [][]proof.Ref{wanted}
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
