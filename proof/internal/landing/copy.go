package landing

import (
	"context"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/list"
	"guard.example/guard/proof/internal/tree"
)

// AreCopies reports whether two commits make the same change: each has landed in the other. One way would not do,
// since taking something out of a commit is work too.
func AreCopies(ctx context.Context, g *graph.Graph, trees *tree.Store, a, b *graph.Node) (bool, error) {
	if len(a.Parents) != 1 || len(b.Parents) != 1 {
		return false, nil
	}
	return list.All([][2]*graph.Node{{a, b}, {b, a}}, func(pair [2]*graph.Node) (bool, error) {
		commit, in := pair[0], pair[1]
		t := newTarget(g, trees, in, g.Reach(commit.Parents...))
		t.hold([]*graph.Node{in})
		branch, err := t.newBranch(commit)
		if err != nil {
			return false, err
		}
		if branch.Len() == 0 {
			return false, nil
		}
		return branch.Land(ctx, 1, in)
	})
}
