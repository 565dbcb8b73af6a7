package proof

import (
	"cmp"
	"context"
	"slices"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/list"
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
	dropped, err := e.droppedBy(p, counted)
	for _, n := range dropped {
		counted[n] = true
		if p.leased[n] {
			continue
		}
		p.AtStake++
		if p.AtStake <= shownCommits {
			p.Newest = append(p.Newest, n.ID)
		}
	}
	return err
}

// countDropped counts the commits that an allowed push drops, each in the first update that does.
func (e *evaluation) countDropped(context.Context) error {
	counted := map[*graph.Node]bool{}
	for _, p := range e.pending {
		if !e.side.Place.isPush() || !slices.Contains([]Proof{Content, Carried, Leased, Own}, cmp.Or(p.Proof, p.fallback)) {
			continue
		}
		dropped, _ := e.droppedBy(p, counted) // The proof stands without the count.
		for _, n := range dropped {
			counted[n] = true
		}
		p.Dropped = len(dropped)
	}
	return nil
}

// droppedBy returns the commits that the old tip reaches, and neither the new tip nor a lasting ref does, the newest first.
// It stops at those in known.
func (e *evaluation) droppedBy(p *pending, known map[*graph.Node]bool) ([]*graph.Node, error) {
	if p.old == nil {
		return nil, nil
	}
	stays := e.graph.Reach(list.Distinct([]*graph.Node{p.new})...)
	return graph.Collect(p.old, func(n *graph.Node) (bool, error) {
		if _, held, err := e.lasting.holding(n, p.Update.Ref); held || err != nil || known[n] || p.new == nil {
			return held || known[n], err
		}
		return stays.Has(n)
	})
}
