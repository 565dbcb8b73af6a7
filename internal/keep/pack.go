package keep

import (
	"context"

	"guard.example/guard/proof"
)

// Pack returns a pack of the tip and its history, down to the bases, or git.ErrPackTooLarge past limit bytes.
// It writes nothing in the repository.
func (r *Restoration) Pack(ctx context.Context, bases []proof.ID, limit int) ([]byte, error) {
	g, discard, err := unpackApart(ctx, r.repo, r.From)
	if err != nil {
		return nil, err
	}
	defer discard()
	for _, tag := range r.tags {
		if err := g.WriteObject(ctx, tag); err != nil {
			return nil, err
		}
	}
	// pack-objects has ways of its own to list them, and may leave out some that the client's check looks for.
	objects, err := g.ObjectsBetween(ctx, bases, r.From.ID)
	if err != nil {
		return nil, err
	}
	return g.PackOf(ctx, objects, limit)
}
