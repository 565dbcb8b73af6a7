package proof

import (
	"context"

	"guard.example/guard/proof/internal/graph"
)

// shownCommits is how many of the commits at stake a verdict names.
const shownCommits = 3

// refuseTheRest gives its reason to each update without a proof. A commit is at stake in the first update that drops it.
func (e *evaluation) refuseTheRest(ctx context.Context) error {
	counted := map[*graph.Node]bool{}
	for _, p := range e.pending {
		if p.Reason != Undecided || p.fallback != "" || p.unfinished != nil {
			continue
		}
		if p.old != nil && p.rule.refusal == Unproven {
			if err := e.countStake(ctx, p, counted); err != nil {
				return err
			}
		}
		p.Reason = p.rule.refusal
	}
	return nil
}

func (e *evaluation) countStake(ctx context.Context, p *pending, counted map[*graph.Node]bool) error {
	// Each rewrite takes a walk of its own, and deletions share one.
	if p.new != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	stays := e.graph.Reach(e.seenBy(p)...)
	dropped, err := graph.Collect(p.old, func(n *graph.Node) (bool, error) {
		if _, held, err := e.lasting.holding(n, p.Update.Ref); held || err != nil || counted[n] || p.new == nil {
			return held || counted[n], err
		}
		return stays.Has(n)
	})
	for i, n := range dropped {
		if counted[n] = true; i < shownCommits {
			p.Newest = append(p.Newest, n.ID)
		}
	}
	p.AtStake = len(dropped)
	return err
}
