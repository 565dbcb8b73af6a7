package proof

import (
	"context"
	"slices"
)

func (c *court) ancestor(context.Context) error {
	for cl := range c.open(Ancestor) {
		if cl.old == nil {
			continue
		}
		if witness, found := c.containers.holding(cl.old, cl.Update.Ref); found {
			cl.grant(Ancestor, witness)
		}
	}
	return nil
}

// attribute finds, for each Ancestor proof, the commit along the witness's first parents that brought the tip in.
func (c *court) attribute(context.Context) error {
	proven := slices.DeleteFunc(slices.Clone(c.claims), func(cl *claim) bool { return cl.Proof != Ancestor })
	for _, cl := range proven {
		for !cl.old.settled && c.graph.grow() {
			continue
		}
	}
	type arrival struct {
		witness *Ref
		commit  *node
	}
	arrivals := make([]arrival, len(c.graph.nodes))
	for i, tip := range c.containers.tips {
		var line []*node
		for n := tip; n != nil && arrivals[n.index].commit == nil; n = n.firstParent() {
			line = append(line, n)
		}
		for _, commit := range slices.Backward(line) {
			walk(commit, func(n *node) bool {
				first := arrivals[n.index].commit == nil
				if first {
					arrivals[n.index] = arrival{&c.containers.refs[i], commit}
				}
				return first
			})
		}
	}
	for _, cl := range proven {
		if a := arrivals[cl.old.index]; a.witness.Name != cl.Update.Ref {
			cl.Witness, cl.Landing = *a.witness, a.commit.id
		}
	}
	return nil
}

// leastHistory is how many commits are read before a tip counts as on no other ref. Refs that are not subjects of
// the graph are followed by date, as git follows them, and this is the margin for clocks that were wrong.
const leastHistory = 4096

func (c *court) retained(context.Context) error {
	for cl := range c.open(Retained) {
		w := c.lasting
		if cl.rule.refusal == NeedsArchive {
			w = c.archives
		}
		witness, found := w.names(cl.Update.Old, cl.Update.Ref)
		// In a push, only the tag object itself stands for an annotated tag.
		byCommit := cl.old != nil && (c.objects[cl.Update.Old].Type == CommitObject || !c.side.Place.isPush())
		for !found && byCommit {
			witness, found = w.holding(cl.old, cl.Update.Ref)
			byCommit = !found && c.graph.loaded < leastHistory && c.graph.grow()
		}
		if found {
			cl.grant(Retained, witness)
		}
	}
	return nil
}

func (c *court) content(ctx context.Context) error {
	for i, target := range c.containers.tips {
		witness := c.containers.refs[i]
		var claims []*claim
		var tips []*node
		for cl := range c.open(Content) {
			tried := slices.ContainsFunc(c.containers.refs[:i], func(earlier Ref) bool {
				return earlier.ID == witness.ID && earlier.Name != cl.Update.Ref
			})
			if cl.old != nil && cl.Update.Ref != witness.Name && !tried {
				claims, tips = append(claims, cl), append(tips, cl.old)
			}
		}
		landings, err := c.search.landings(ctx, tips, target, nil)
		for _, cl := range claims {
			if landing := landings[cl.old]; landing != nil {
				cl.grant(Content, witness)
				cl.Landing = landing.id
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// sameTag is Carried for a tag: it moves to a descendant and, if annotated, keeps its message.
func (c *court) sameTag(context.Context) error {
	for cl := range c.open(Carried) {
		if cl.Update.Ref.Kind() != Tag || cl.old == nil || cl.new == nil {
			continue
		}
		old, new := c.objects[cl.Update.Old].Messages, c.objects[cl.Update.New].Messages
		if (len(old) == 0 || slices.Equal(old, new)) && c.graph.reaches(cl.new, cl.old) {
			cl.grant(Carried, Ref{})
		}
	}
	return nil
}

func (c *court) carried(ctx context.Context) error {
	for cl := range c.open(Carried) {
		if cl.Update.Ref.Kind() != Branch || cl.old == nil || cl.new == nil {
			continue
		}
		landings, err := c.search.landings(ctx, []*node{cl.old}, cl.new, nil)
		if err != nil {
			return err
		}
		if landings[cl.old] != nil {
			cl.grant(Carried, Ref{})
		}
	}
	return nil
}

func (c *court) namedLease(context.Context) error {
	for cl := range c.open(Leased) {
		if c.side.Place == Server && c.side.Leases[cl.Update.Ref].Named == cl.Update.Old {
			cl.grant(Leased, Ref{})
		}
	}
	return nil
}

// heldLease holds if each dropped commit was once on the branch being pushed, or is carried. It is only a fallback,
// because a server must be told of a lease, and can find any other proof for itself.
func (c *court) heldLease(ctx context.Context) error {
	for cl := range c.open(Leased) {
		seen := c.seenBy(cl)
		if c.side.Place != Remote || cl.old == nil || cl.new == nil || len(seen) == 1 {
			continue
		}
		holds := newReach(c.graph, seen...).has(cl.old)
		if !holds && !slices.Contains(c.side.Withheld, Carried) {
			landings, err := c.search.landings(ctx, []*node{cl.old}, cl.new, seen)
			if err != nil {
				return err
			}
			holds = landings[cl.old] != nil
		}
		if holds {
			cl.fallback = Leased
		}
	}
	return nil
}

// seenBy returns the new tip and, where a lease may count, the tips that the branch being pushed has had.
func (c *court) seenBy(cl *claim) []*node {
	seen := []*node{cl.new}
	if slices.Contains(cl.rule.proofs, Leased) && !slices.Contains(c.side.Withheld, Leased) {
		for _, id := range c.side.Leases[cl.Update.Ref].Held {
			seen = append(seen, c.commit(id))
		}
	}
	return distinct(seen)
}
