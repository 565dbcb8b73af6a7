package git

import "context"

// IsShallow reports whether some of the repository's history is cut off.
func (g Git) IsShallow(ctx context.Context) (bool, error) {
	out, err := g.Run(ctx, "rev-parse", "--is-shallow-repository")
	return out == "true", err
}
