package proof

import (
	"cmp"
	"context"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/landing"
	"guard.example/guard/proof/internal/list"
)

// branches returns what a target lacks of each update's old tip.
func (e *evaluation) branches(target *graph.Node, updates []*pending) (map[*pending]*landing.Branch, error) {
	if len(updates) == 0 {
		return nil, nil
	}
	tips := make([]*graph.Node, len(updates))
	for i, p := range updates {
		tips[i] = p.old
	}
	tips = list.Distinct(tips)
	_, opened, err := landing.Open(e.graph, e.trees, target, nil, tips)
	if err != nil {
		return nil, err
	}
	byTip, branches := map[*graph.Node]*landing.Branch{}, map[*pending]*landing.Branch{}
	for i, tip := range tips {
		byTip[tip] = opened[i]
	}
	for _, p := range updates {
		branches[p] = byTip[p.old]
	}
	return branches, nil
}

// land searches a target for the landings of each update's old tip. An update whose own search fails is marked
// unfinished, and the others go on.
func (e *evaluation) land(ctx context.Context, target *graph.Node, updates ...*pending) (map[*pending]*landing.Branch, error) {
	branches, err := e.branches(target, updates)
	if len(branches) == 0 {
		return nil, err
	}
	distinct := make([]*landing.Branch, len(updates))
	for i, p := range updates {
		distinct[i] = branches[p]
	}
	distinct = list.Distinct(distinct)
	failures := map[*landing.Branch]error{}
	for i, failure := range e.search.Land(ctx, distinct[0].Target, distinct) {
		failures[distinct[i]] = failure
	}
	for _, p := range updates {
		p.unfinished = cmp.Or(p.unfinished, failures[branches[p]])
	}
	return branches, nil
}
