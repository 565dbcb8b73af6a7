package landing

import (
	"context"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/object"
	"guard.example/guard/proof/internal/tree"
)

// Paths returns the paths that the branch as a whole changes.
func (b *Branch) Paths(ctx context.Context) ([]object.Path, error) {
	if len(b.steps) == 0 {
		return nil, nil
	}
	base, err := b.base(ctx, b.steps)
	if err != nil {
		return nil, err
	}
	changes, err := b.trees.Diff(ctx, tree.Pair{From: base, To: tree.Of(b.steps[len(b.steps)-1].commit)})
	return tree.PathsOf(changes), err
}

// Differences returns the paths on which a commit does not hold the replay of the whole branch.
func (b *Branch) Differences(ctx context.Context, commit *graph.Node) ([]object.Path, error) {
	c, err := b.compare(ctx, 0, len(b.steps), commit)
	if c == nil {
		return nil, err
	}
	var paths []object.Path
	for i, f := range c.files {
		if same, err := b.matches(ctx, c.files[i:i+1]); err != nil {
			return nil, err
		} else if !same {
			paths = append(paths, f.Path)
		}
	}
	return paths, nil
}
