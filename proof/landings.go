package proof

import (
	"cmp"
	"context"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/landing"
	"guard.example/guard/proof/internal/list"
)

// branches returns what a target lacks of each tip. Equal tips get the same branch.
func (e *evaluation) branches(target *graph.Node, tips []*graph.Node) ([]*landing.Branch, error) {
	if len(tips) == 0 {
		return nil, nil
	}
	distinct := list.Distinct(tips)
	opened, err := landing.Open(e.graph, e.trees, target, nil, distinct)
	if err != nil {
		return nil, err
	}
	byTip := make(map[*graph.Node]*landing.Branch, len(distinct))
	for i, tip := range distinct {
		byTip[tip] = opened[i]
	}
	branches := make([]*landing.Branch, len(tips))
	for i, tip := range tips {
		branches[i] = byTip[tip]
	}
	return branches, nil
}

// attempt is an update's old tip as a branch of a ref in which it may have landed.
type attempt struct {
	*landing.Branch
	update *pending
	in     Ref
}

// attempts returns one for each update. target is the commit of the ref.
func (e *evaluation) attempts(in Ref, target *graph.Node, updates ...*pending) ([]attempt, error) {
	tips := make([]*graph.Node, len(updates))
	for i, p := range updates {
		tips[i] = p.old
	}
	branches, err := e.branches(target, tips)
	attempts := make([]attempt, len(branches))
	for i, b := range branches {
		attempts[i] = attempt{b, updates[i], in}
	}
	return attempts, err
}

func branchesOf(attempts []attempt) []*landing.Branch {
	branches := make([]*landing.Branch, len(attempts))
	for i, a := range attempts {
		branches[i] = a.Branch
	}
	return branches
}

// land searches for the landings. An update whose own search fails is marked unfinished, and the others go on.
func (e *evaluation) land(ctx context.Context, attempts []attempt) {
	unfinished := e.search.Land(ctx, list.Distinct(branchesOf(attempts))...)
	for _, a := range attempts {
		a.update.unfinished = cmp.Or(a.update.unfinished, unfinished[a.Branch])
	}
}
