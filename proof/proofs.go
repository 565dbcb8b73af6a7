package proof

import (
	"context"
	"slices"
	"strings"
)

// Each proof is a step in this file, but for the longer ones in lease.go, own.go, carried.go and pull.go.
// docs/architecture.md lists what else a new one needs.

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
		byHistory := p.old != nil && (e.objects[p.Update.Old].Type == CommitObject || !e.side.Place.isPush())
		if !found && byHistory {
			var err error
			if witness, found, err = e.reachedBy(w, p); err != nil {
				return err
			}
		}
		if found {
			p.grant(Retained, witness)
		}
	}
	return nil
}

// reachedBy returns one of the witnesses that reaches the old tip.
func (e *evaluation) reachedBy(w *witnesses, p *pending) (witness Ref, found bool, err error) {
	for {
		witness, found, err = w.holding(p.old, p.Update.Ref)
		if found || err != nil || e.graph.Loaded() >= leastHistory {
			return witness, found, err
		}
		if more, err := e.graph.Grow(); !more {
			return Ref{}, false, err
		}
	}
}

// readLeastHistory reads as much as retained does before it gives up.
func (e *evaluation) readLeastHistory() (err error) {
	for more := true; more && e.graph.Loaded() < leastHistory; {
		more, err = e.graph.Grow()
	}
	return err
}

// content holds if every change of the old tip has landed in the default branch or a protected one.
func (e *evaluation) content(ctx context.Context) error {
	return e.inEachContainer(func(attempts []attempt) {
		e.land(ctx, attempts)
		for _, a := range attempts {
			if p := a.update; a.Landing() == nil {
				p.unlanded = append(p.unlanded, a)
			} else {
				p.grant(Content, a.in)
				p.Landing = a.Landing().ID
			}
		}
	})
}

// inEachContainer calls try for each container, with the updates that might yet be contained in it.
func (e *evaluation) inEachContainer(try func([]attempt)) error {
	for i, witness := range e.containers.refs {
		updates := slices.DeleteFunc(slices.Collect(e.needing(Content)), func(p *pending) bool {
			tried := slices.ContainsFunc(e.containers.refs[:i], func(earlier Ref) bool {
				return earlier.ID == witness.ID && earlier.Name != p.Update.Ref
			})
			return p.old == nil || p.Update.Ref == witness.Name || tried
		})
		attempts, err := e.attempts(witness, e.containers.tips[i], updates...)
		if err != nil {
			return err
		}
		try(attempts)
	}
	return nil
}

// carried holds for a branch if every change of the old tip has landed in the new one.
func (e *evaluation) carried(ctx context.Context) error {
	for p := range e.needing(Carried) {
		if p.Update.Ref.Kind() != Branch || p.old == nil || p.new == nil {
			continue
		}
		attempts, err := e.attempts(Ref{}, p.new, p)
		if err != nil {
			return err
		}
		e.land(ctx, attempts)
		if attempts[0].Landing() != nil {
			p.grant(Carried, Ref{})
		}
	}
	return nil
}

// movedTag is carried for a tag: it moves to a descendant and, if annotated, keeps its message or had a mere label.
func (e *evaluation) movedTag(context.Context) error {
	for p := range e.needing(Carried) {
		old, new := e.objects[p.Update.Old].Messages, e.objects[p.Update.New].Messages
		isLabel := len(old) == 1 && !strings.Contains(strings.TrimSpace(old[0]), "\n")
		if p.Update.Ref.Kind() != Tag || p.old == nil || p.new == nil || len(old) > 0 && !isLabel && !slices.Equal(old, new) {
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
