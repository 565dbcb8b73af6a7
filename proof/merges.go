package proof

import (
	"context"
	"slices"

	"guard.example/guard/proof/internal/graph"
)

// nameMerges finds, for each Ancestor proof, the commit along the witness's first parents that brought the tip in.
func (e *evaluation) nameMerges(context.Context) error {
	proven := slices.DeleteFunc(slices.Clone(e.pending), func(p *pending) bool { return p.Proof != Ancestor })
	if len(proven) == 0 {
		return nil
	}
	for _, p := range proven {
		if err := e.graph.Settle(p.old); err != nil {
			return err
		}
	}
	type arrival struct {
		witness *Ref
		commit  *graph.Node
	}
	arrivals := make(map[*graph.Node]arrival, e.graph.Loaded())
	for i, tip := range e.containers.tips {
		var line []*graph.Node
		for n := tip; n != nil && arrivals[n].commit == nil; n = n.FirstParent() {
			line = append(line, n)
		}
		for _, commit := range slices.Backward(line) {
			graph.Walk(commit, func(n *graph.Node) bool {
				first := arrivals[n].commit == nil
				if first {
					arrivals[n] = arrival{&e.containers.refs[i], commit}
				}
				return first
			})
		}
	}
	for _, p := range proven {
		if a := arrivals[p.old]; a.witness.Name != p.Update.Ref {
			p.Witness, p.Landing = *a.witness, a.commit.ID
		}
	}
	return nil
}
