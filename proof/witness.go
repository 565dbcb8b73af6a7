package proof

import (
	"context"
	"slices"
	"strings"

	"guard.example/guard/proof/internal/graph"
)

// witnesses is a set of lasting refs.
type witnesses struct {
	refs []Ref
	// tips holds the commit of each ref, and position each ref's place in both lists.
	tips     []*graph.Node
	position map[RefName]int
	reach    *graph.Reach
	// naming holds, for each object, up to two refs that name it or a tag of it.
	naming map[ID][]Ref
}

// findWitnesses works out which refs last: those that the operation leaves alone or fast-forwards.
func (e *evaluation) findWitnesses(context.Context) error {
	going := map[RefName]bool{}
	for _, v := range e.verdicts {
		if u := v.Update; !e.separately && u.Old != u.New && e.side.canVouch(Ref{Name: u.Ref}) {
			lasts, err := e.fastForwards(u)
			if err != nil {
				return err
			}
			going[u.Ref] = going[u.Ref] || !lasts
		}
	}
	defaults := e.side.DefaultBranches()
	var first, protected, archives, rest []Ref
	for _, ref := range e.side.Refs {
		switch {
		case !e.side.canVouch(ref) || going[ref.Name]:
		case slices.Contains(defaults, ref.Name):
			first = append(first, ref)
		case e.side.protectsBranch(ref.Name):
			protected = append(protected, ref)
		case ref.Name.Kind() == Archive:
			archives = append(archives, ref)
		default:
			rest = append(rest, ref)
		}
	}
	// Two URLs may lead to one repository. Its former default branch must not then be vouched for by its own stale copy.
	_, upstreamBranch, _ := strings.Cut(e.side.Upstream.Name.Short(), "/")
	if e.side.Place.isPush() && e.side.Upstream.ID != "" && !going[Branch.Ref(upstreamBranch)] {
		protected = append(protected, e.side.Upstream)
	}
	e.carriers = e.newWitnesses(slices.DeleteFunc(slices.Clone(rest), func(ref Ref) bool { return ref.Name.Kind() == Tag }))
	e.pulls = e.newWitnesses(e.usablePulls())
	e.containers = e.newWitnesses(slices.Concat(first, protected))
	e.knowsContainers = !e.side.Partial && len(e.containers.tips) == max(1, len(first)+len(protected))
	e.archives = e.newWitnesses(archives)
	e.lasting = e.newWitnesses(slices.Concat(first, protected, archives, rest))
	return nil
}

func (e *evaluation) newWitnesses(refs []Ref) *witnesses {
	w := &witnesses{position: map[RefName]int{}, naming: map[ID][]Ref{}}
	for _, ref := range refs {
		w.name(ref.ID, ref)
		if peeled := e.objects[ref.ID].Peeled; peeled != ref.ID && peeled != "" {
			w.name(peeled, ref)
		}
		if tip := e.commit(ref.ID); tip != nil {
			w.position[ref.Name] = len(w.refs)
			w.refs, w.tips = append(w.refs, ref), append(w.tips, tip)
		}
	}
	w.reach = e.graph.Reach(w.tips...)
	return w
}

func (w *witnesses) name(id ID, ref Ref) {
	if len(w.naming[id]) < 2 {
		w.naming[id] = append(w.naming[id], ref)
	}
}

// names returns a ref, other than the one excepted, that points at the object itself or at a tag of it.
func (w *witnesses) names(id ID, except RefName) (Ref, bool) {
	for _, ref := range w.naming[id] {
		if ref.Name != except {
			return ref, true
		}
	}
	return Ref{}, false
}

// positionOf returns a ref's place in the lists, or else graph.NoTip.
func (w *witnesses) positionOf(name RefName) int {
	if position, isWitness := w.position[name]; isWitness {
		return position
	}
	return graph.NoTip
}

// holding returns a ref, other than the one excepted, that reaches the commit.
func (w *witnesses) holding(n *graph.Node, except RefName) (witness Ref, found bool, err error) {
	tip, err := w.reach.Find(n, w.positionOf(except))
	if tip == graph.NoTip {
		return Ref{}, false, err
	}
	return w.refs[tip], true, nil
}
