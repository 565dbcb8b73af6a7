package proof

import (
	"context"
	"maps"
	"slices"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/landing"
)

// mostCarriers is in how many other branches a deleted one is looked for.
const mostCarriers = 4

// carriedElsewhere is carried for a deletion: every change of a branch or an archive has landed in another lasting branch.
func (e *evaluation) carriedElsewhere(ctx context.Context) error {
	updates := slices.DeleteFunc(slices.Collect(e.needing(Carried)), func(p *pending) bool {
		kind := p.Update.Ref.Kind()
		return e.objects[p.Update.Old].Type != CommitObject || kind != Archive && (kind != Branch || !p.Update.Deletes())
	})
	if len(updates) == 0 || len(e.carriers.refs) == 0 {
		return nil
	}
	likely, err := e.likelyCarriers(ctx, updates)
	if err != nil {
		return err
	}
	byCarrier := map[int][]*pending{}
	for _, p := range updates {
		carriers := slices.DeleteFunc(likely[p], func(i int) bool { return e.carriers.refs[i].Name == p.Update.Ref })
		for _, i := range carriers[:min(len(carriers), mostCarriers)] {
			byCarrier[i] = append(byCarrier[i], p)
		}
	}
	carriers := slices.Sorted(maps.Keys(byCarrier))
	tips := make([]*graph.Node, len(carriers))
	for i, carrier := range carriers {
		tips[i] = e.carriers.tips[carrier]
	}
	e.graph.Include(tips...)
	for i, carrier := range carriers {
		left := slices.DeleteFunc(byCarrier[carrier], func(p *pending) bool { return p.Allowed() })
		branches, err := e.land(ctx, tips[i], left...)
		if err != nil {
			return err
		}
		for _, p := range left {
			b := branches[p.old]
			e.search.Forget(b.Target)
			if b.Landing() != nil {
				p.grant(Carried, e.carriers.refs[carrier])
				p.Landing = b.Landing().ID
			}
		}
	}
	return nil
}

// likelyCarriers returns positions in e.carriers.
func (e *evaluation) likelyCarriers(ctx context.Context, updates []*pending) (map[*pending][]int, error) {
	likely, bases := map[*pending][]int{}, slices.Clone(e.containers.tips)
	var searched, unopened []*pending
	var branches []*landing.Branch
	for _, p := range updates {
		if len(p.unlanded) == 0 {
			unopened = append(unopened, p)
		}
		// A local and a tracking copy of the default branch may each have a rename, or a part of the work, that the other lacks.
		for _, b := range p.unlanded {
			searched, branches = append(searched, p), append(branches, b.Branch)
		}
	}
	// The search goes by what the default branch lacks. Without one, another branch stands in, and is itself a candidate.
	if len(unopened) > 0 {
		standIn := e.standIn(unopened)
		tip := e.carriers.tips[standIn]
		e.graph.Include(tip)
		opened, err := e.branches(tip, oldTips(unopened))
		if err != nil {
			return nil, err
		}
		for _, p := range unopened {
			searched, branches = append(searched, p), append(branches, opened[p.old])
			likely[p] = []int{standIn}
		}
		bases = append(bases, tip)
	}
	// An update cannot carry itself. Where it is the only one, its own commits need not be read again.
	tips := slices.Clone(e.carriers.tips)
	if i := e.carriers.positionOf(updates[0].Update.Ref); i != graph.NoTip && len(updates) == 1 {
		tips[i] = branches[0].Tip()
	}
	if outside := e.graph.Outside(tips, bases); len(outside.Commits) > 0 {
		selves := make([]int, len(searched))
		for i, p := range searched {
			selves[i] = e.carriers.positionOf(p.Update.Ref)
		}
		others := landing.Among(e.graph, e.trees, outside.Commits)
		for i, carriers := range e.search.Carriers(ctx, branches, selves, others, outside) {
			p := searched[i]
			known := func(carrier int) bool { return slices.Contains(likely[p], carrier) }
			likely[p] = append(likely[p], slices.DeleteFunc(carriers, known)...)
		}
	}
	return likely, nil
}

// standIn returns the position of the carrier that is most like a default branch.
func (e *evaluation) standIn(updates []*pending) int {
	isOther := func(ref Ref) bool { return ref.Name != updates[0].Update.Ref }
	if i := slices.IndexFunc(e.carriers.refs, func(ref Ref) bool { return IsLongLived(ref.Name) && isOther(ref) }); i >= 0 {
		return i
	}
	return max(0, slices.IndexFunc(e.carriers.refs, isOther))
}
