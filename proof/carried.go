package proof

import (
	"context"
	"maps"
	"slices"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/landing"
	"guard.example/guard/proof/internal/search"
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
		// The search leaves out an update's own ref too, but a proof must not rest on the search.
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
	// A few carriers are tried one by one, since the first usually does. Many are searched side by side.
	const mostAtOnce = 32
	atOnce := 1
	if len(carriers) > search.Few {
		atOnce = mostAtOnce
	}
	for some := range slices.Chunk(carriers, atOnce) {
		if err := e.tryCarriers(ctx, some, byCarrier); err != nil {
			return err
		}
	}
	return nil
}

// tryCarriers takes positions in e.carriers, and the updates to look for in each.
func (e *evaluation) tryCarriers(ctx context.Context, carriers []int, byCarrier map[int][]*pending) error {
	var attempts []attempt
	for _, i := range carriers {
		left := slices.DeleteFunc(byCarrier[i], func(p *pending) bool { return p.Allowed() })
		more, err := e.attempts(e.carriers.refs[i], e.carriers.tips[i], left...)
		if err != nil {
			return err
		}
		attempts = append(attempts, more...)
	}
	e.land(ctx, attempts)
	for _, a := range attempts {
		e.search.Forget(a.Target)
		if p := a.update; !p.Allowed() && a.Landing() != nil {
			p.grant(Carried, a.in)
			p.Landing = a.Landing().ID
		}
	}
	return nil
}

// likelyCarriers returns positions in e.carriers.
func (e *evaluation) likelyCarriers(ctx context.Context, updates []*pending) (map[*pending][]int, error) {
	likely, bases := map[*pending][]int{}, slices.Clone(e.containers.tips)
	var searched []attempt
	var unopened []*pending
	for _, p := range updates {
		if len(p.unlanded) == 0 {
			unopened = append(unopened, p)
		}
		// A local and a tracking copy of the default branch may each have a rename, or a part of the work, that the other lacks.
		searched = append(searched, p.unlanded...)
	}
	// The search goes by what the default branch lacks. Without one, another branch stands in, and is itself a candidate.
	if len(unopened) > 0 {
		standIn := e.standIn(unopened)
		tip := e.carriers.tips[standIn]
		e.graph.Include(tip)
		opened, err := e.attempts(e.carriers.refs[standIn], tip, unopened...)
		if err != nil {
			return nil, err
		}
		for _, p := range unopened {
			likely[p] = []int{standIn}
		}
		searched, bases = append(searched, opened...), append(bases, tip)
	}
	// An update cannot carry itself. Where it is the only one, its own commits need not be read again.
	tips := slices.Clone(e.carriers.tips)
	if i := e.carriers.positionOf(updates[0].Update.Ref); i != graph.NoTip && len(updates) == 1 {
		tips[i] = searched[0].Tip()
	}
	if outside := e.graph.Outside(tips, bases); len(outside.Commits) > 0 {
		selves := make([]int, len(searched))
		for i, a := range searched {
			selves[i] = e.carriers.positionOf(a.update.Update.Ref)
		}
		others := landing.Among(e.graph, e.trees, outside.Commits)
		for i, carriers := range e.search.Carriers(ctx, branchesOf(searched), selves, others, outside) {
			p := searched[i].update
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
