package proof

import (
	"cmp"
	"context"
	"slices"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/landing"
	"guard.example/guard/proof/internal/list"
)

// Each proof is a step in this file. docs/architecture.md lists what else a new one needs.

// ancestor holds if the default branch or a protected one reaches the old tip.
func (e *evaluation) ancestor(context.Context) error {
	for p := range e.needing(Ancestor) {
		if p.old == nil {
			continue
		}
		witness, found, err := e.containers.holding(p.old, p.Update.Ref)
		if err != nil {
			return err
		}
		if found {
			p.grant(Ancestor, witness)
		}
	}
	return nil
}

// leastHistory is how many commits are read before a tip counts as on no other ref. Refs that are not subjects of
// the graph are followed by date, as git follows them, and this is the margin for clocks that were wrong.
const leastHistory = 4096

// retained holds if another lasting ref reaches the old tip.
func (e *evaluation) retained(context.Context) error {
	for p := range e.needing(Retained) {
		w := e.lasting
		if p.rule.refusal == NeedsArchive {
			w = e.archives
		}
		witness, found := w.names(p.Update.Old, p.Update.Ref)
		// In a push, only the tag object itself stands for an annotated tag.
		more := p.old != nil && (e.objects[p.Update.Old].Type == CommitObject || !e.side.Place.isPush())
		for !found && more {
			var err error
			witness, found, err = w.holding(p.old, p.Update.Ref)
			if more = !found && err == nil && e.graph.Loaded() < leastHistory; more {
				more, err = e.graph.Grow()
			}
			if err != nil {
				return err
			}
		}
		if found {
			p.grant(Retained, witness)
		}
	}
	return nil
}

// content holds if every change of the old tip has landed in the default branch or a protected one.
func (e *evaluation) content(ctx context.Context) error {
	for i, target := range e.containers.tips {
		witness := e.containers.refs[i]
		updates := slices.DeleteFunc(slices.Collect(e.needing(Content)), func(p *pending) bool {
			tried := slices.ContainsFunc(e.containers.refs[:i], func(earlier Ref) bool {
				return earlier.ID == witness.ID && earlier.Name != p.Update.Ref
			})
			return p.old == nil || p.Update.Ref == witness.Name || tried
		})
		landings, err := e.landings(ctx, target, nil, updates...)
		if err != nil {
			return err
		}
		for p, landing := range landings {
			p.grant(Content, witness)
			p.Landing = landing.ID
		}
	}
	return nil
}

// carried holds for a branch if every change of the old tip has landed in the new one.
func (e *evaluation) carried(ctx context.Context) error {
	for p := range e.needing(Carried) {
		if p.Update.Ref.Kind() != Branch || p.old == nil || p.new == nil {
			continue
		}
		landings, err := e.landings(ctx, p.new, nil, p)
		if err != nil {
			return err
		}
		if landings[p] != nil {
			p.grant(Carried, Ref{})
		}
	}
	return nil
}

// movedTag is carried for a tag: it moves to a descendant and, if annotated, keeps its message.
func (e *evaluation) movedTag(context.Context) error {
	for p := range e.needing(Carried) {
		old, new := e.objects[p.Update.Old].Messages, e.objects[p.Update.New].Messages
		if p.Update.Ref.Kind() != Tag || p.old == nil || p.new == nil || len(old) > 0 && !slices.Equal(old, new) {
			continue
		}
		forward, err := e.graph.Reaches(p.new, p.old)
		if err != nil {
			return err
		}
		if forward {
			p.grant(Carried, Ref{})
		}
	}
	return nil
}

// namedLease holds on a server if the push names the ref's exact current tip.
func (e *evaluation) namedLease(context.Context) error {
	for p := range e.needing(Leased) {
		if e.side.Place == Server && e.side.Leases[p.Update.Ref].Named == p.Update.Old {
			p.grant(Leased, Ref{})
		}
	}
	return nil
}

// heldLease holds if each dropped commit was once on the branch being pushed, or is carried. It is only a fallback,
// because a server must be told of a lease, and can find any other proof for itself.
func (e *evaluation) heldLease(ctx context.Context) error {
	for p := range e.needing(Leased) {
		seen := e.seenBy(p)
		if e.side.Place != Remote || p.old == nil || p.new == nil || len(seen) == 1 {
			continue
		}
		holds, err := e.graph.Reach(seen...).Has(p.old)
		if !holds && err == nil && !slices.Contains(e.side.Withheld, Carried) {
			var landings map[*pending]*graph.Node
			landings, err = e.landings(ctx, p.new, seen, p)
			holds = landings[p] != nil
		}
		if err != nil {
			return err
		}
		if holds {
			p.fallback = Leased
		}
	}
	return nil
}

// seenBy returns the new tip and, where a lease may count, the tips that the branch being pushed has had.
func (e *evaluation) seenBy(p *pending) []*graph.Node {
	seen := []*graph.Node{p.new}
	if slices.Contains(p.rule.proofs, Leased) && !slices.Contains(e.side.Withheld, Leased) {
		for _, id := range e.side.Leases[p.Update.Ref].Held {
			seen = append(seen, e.commit(id))
		}
	}
	return list.Distinct(seen)
}

// landings returns the last landing of each update whose old tip has landed in the target. Commits that one of excused
// reaches need not land. An update whose own search fails is marked unfinished, and the others go on.
func (e *evaluation) landings(ctx context.Context, target *graph.Node, excused []*graph.Node, updates ...*pending) (map[*pending]*graph.Node, error) {
	if len(updates) == 0 {
		return nil, nil
	}
	var tips []*graph.Node
	byTip := map[*graph.Node][]*pending{}
	for _, p := range updates {
		tips, byTip[p.old] = append(tips, p.old), append(byTip[p.old], p)
	}
	tips = list.Distinct(tips)
	t, branches, err := landing.Open(e.graph, e.trees, target, excused, tips)
	if err != nil {
		return nil, err
	}
	landings := map[*pending]*graph.Node{}
	for i, failure := range e.search.Land(ctx, t, branches) {
		for _, p := range byTip[tips[i]] {
			if p.unfinished = cmp.Or(p.unfinished, failure); branches[i].Landing() != nil {
				landings[p] = branches[i].Landing()
			}
		}
	}
	return landings, nil
}
