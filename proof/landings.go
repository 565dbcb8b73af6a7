package proof

import (
	"cmp"
	"context"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/landing"
	"guard.example/guard/proof/internal/list"
)

// branchesByTip holds what one target lacks of some tips.
type branchesByTip map[*graph.Node]*landing.Branch

func oldTips(updates []*pending) []*graph.Node {
	tips := make([]*graph.Node, len(updates))
	for i, p := range updates {
		tips[i] = p.old
	}
	return tips
}

func (e *evaluation) branches(target *graph.Node, tips []*graph.Node) (branchesByTip, error) {
	if len(tips) == 0 {
		return nil, nil
	}
	tips = list.Distinct(tips)
	_, opened, err := landing.Open(e.graph, e.trees, target, nil, tips)
	if err != nil {
		return nil, err
	}
	branches := make(branchesByTip, len(tips))
	for i, tip := range tips {
		branches[tip] = opened[i]
	}
	return branches, nil
}

// landTips searches a target for the landings of the tips. A tip whose own search fails is in unfinished, and the others go on.
func (e *evaluation) landTips(
	ctx context.Context, target *graph.Node, tips []*graph.Node,
) (branches branchesByTip, unfinished map[*graph.Node]error, err error) {
	branches, err = e.branches(target, tips)
	if len(branches) == 0 {
		return nil, nil, err
	}
	tips = list.Distinct(tips)
	inOrder := make([]*landing.Branch, len(tips))
	for i, tip := range tips {
		inOrder[i] = branches[tip]
	}
	unfinished = map[*graph.Node]error{}
	for i, failure := range e.search.Land(ctx, inOrder[0].Target, inOrder) {
		unfinished[tips[i]] = failure
	}
	return branches, unfinished, nil
}

// land is landTips for the old tips of some updates. It marks those that are unfinished.
func (e *evaluation) land(ctx context.Context, target *graph.Node, updates ...*pending) (branchesByTip, error) {
	branches, unfinished, err := e.landTips(ctx, target, oldTips(updates))
	for _, p := range updates {
		p.unfinished = cmp.Or(p.unfinished, unfinished[p.old])
	}
	return branches, err
}
