package landing

import (
	"context"
	"maps"
	"slices"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/object"
	"guard.example/guard/proof/internal/tree"
)

// landedRun is a run that has landed, or a merge that need not.
type landedRun struct {
	// end is the number of the step after it.
	end int
	// commit is the last landing so far.
	commit *graph.Node
	// replaced holds what lastLanding had on the run's paths.
	replaced map[object.Path]*graph.Node
}

// Next returns the number of the first step that is not known to have landed.
func (b *Branch) Next() int {
	if len(b.landed) == 0 {
		return 0
	}
	return b.landed[len(b.landed)-1].end
}

// Landing returns the commit in which the last run has landed, if every step of the branch is accounted for, and else nil.
func (b *Branch) Landing() *graph.Node {
	if len(b.steps) == 0 || b.Next() < len(b.steps) {
		return nil
	}
	return b.landed[len(b.landed)-1].commit
}

// Land reports whether the run from the next step up to end has landed in the commit. If so, end is the next step.
func (b *Branch) Land(ctx context.Context, end int, commit *graph.Node) (bool, error) {
	c, err := b.compare(ctx, b.Next(), end, commit)
	if c == nil {
		return false, err
	}
	if holds, err := c.holds(ctx); !holds {
		return false, err
	}
	landed := landedRun{end: end, commit: commit, replaced: map[object.Path]*graph.Node{}}
	if end < len(b.steps) {
		names, err := b.Names(ctx, c.paths()...)
		if err != nil {
			return false, err
		}
		for _, name := range names {
			landed.replaced[name], b.lastLanding[name] = b.lastLanding[name], commit
		}
	}
	b.landed = append(b.landed, landed)
	return true, nil
}

// compare lines up the run from start up to end with a commit. It returns nil if that is not the target's, or with an error.
func (b *Branch) compare(ctx context.Context, start, end int, commit *graph.Node) (*comparison, error) {
	if ctx.Err() != nil || !b.holdsCommit[commit] {
		return nil, context.Cause(ctx)
	}
	r, err := b.newRun(ctx, start, end)
	if err != nil {
		return nil, err
	}
	files, err := b.replay(ctx, r.net, r.touched, tree.Own(commit))
	if err != nil {
		return nil, err
	}
	return &comparison{Branch: b, run: r, commit: commit, files: files}, nil
}

// Skip reports whether the next step need not land. If so, the one after it is the next.
func (b *Branch) Skip(ctx context.Context) (bool, error) {
	s := b.steps[b.Next()]
	if skips, err := b.needNotLand(ctx, s); !skips {
		return false, err
	}
	skipped := landedRun{end: b.Next() + 1, commit: b.tip}
	if len(b.landed) > 0 {
		skipped.commit = b.landed[len(b.landed)-1].commit
	} else if len(s.mergeBases) > 0 {
		skipped.commit = slices.MaxFunc(s.mergeBases, graph.OldestFirst)
	}
	b.landed = append(b.landed, skipped)
	return true, nil
}

// Retract takes back the last Land or Skip that succeeded.
func (b *Branch) Retract() {
	maps.Copy(b.lastLanding, b.landed[len(b.landed)-1].replaced)
	b.landed = b.landed[:len(b.landed)-1]
}
