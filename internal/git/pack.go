package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"

	"guard.example/guard/proof"
)

// ErrPackTooLarge means that a pack would pass its limit.
var ErrPackTooLarge = errors.New("the pack is too large")

// PackOf returns a pack of exactly these objects. It stops git as soon as that passes limit bytes.
func (g Git) PackOf(ctx context.Context, objects []proof.ID, limit int) ([]byte, error) {
	args := []string{"pack-objects", "--quiet", "--stdout", "--delta-base-offset"}
	cmd, err := g.command(ctx, args)
	if err != nil {
		return nil, err
	}
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = bytes.NewReader(Lines("", objects)), &stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, failure(ctx, args, err, &stderr)
	}
	pack, err := io.ReadAll(io.LimitReader(stdout, int64(limit)+1))
	if len(pack) > limit {
		err = ErrPackTooLarge
	}
	_ = stdout.Close() // A git that has more to write dies of that.
	return pack, cmp.Or(err, failure(ctx, args, cmd.Wait(), &stderr))
}
