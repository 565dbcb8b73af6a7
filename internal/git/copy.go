package git

import (
	"context"

	"guard.example/guard/proof"
)

// PackBetween returns a pack of the tips and their history, down to the bases. It leaves out what a partial clone lacks.
func (g Git) PackBetween(ctx context.Context, bases, tips []proof.ID) ([]byte, error) {
	out, err := g.Feed(ctx, append(Lines("", tips), Lines("^", bases)...),
		"pack-objects", "--quiet", "--revs", "--stdout", "--delta-base-offset", "--missing=allow-any")
	return out.Stdout, err
}

// WriteObject stores an object where g writes objects, even one that git would no longer make.
func (g Git) WriteObject(ctx context.Context, object Object) error {
	_, err := g.Feed(ctx, object.Content, "hash-object", "-w", "-t", string(object.Type), "--literally", "--stdin")
	return err
}
