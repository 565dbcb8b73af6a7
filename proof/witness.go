package proof

import (
	"context"
	"slices"
)

// witnesses is a set of lasting refs.
type witnesses struct {
	refs []Ref
	// tips holds the commit of each ref, and position each ref's place in both lists.
	tips     []*node
	position map[RefName]int
	reach    *reach
	// naming holds, for each object, up to two refs that name it or a tag of it.
	naming map[ID][]Ref
}

// callWitnesses works out which refs last: those that the operation leaves alone or fast-forwards.
func (c *court) callWitnesses(context.Context) error {
	fleeting := map[RefName]bool{}
	for _, v := range c.verdicts {
		if u := v.Update; !c.separately && u.Old != u.New && c.side.canVouch(Ref{Name: u.Ref}) && !c.fastForwards(u) {
			fleeting[u.Ref] = true
		}
	}
	defaults := c.side.DefaultBranches()
	var first, protected, archives, rest []Ref
	for _, ref := range c.side.Refs {
		switch {
		case !c.side.canVouch(ref) || fleeting[ref.Name]:
		case slices.Contains(defaults, ref.Name):
			first = append(first, ref)
		case c.side.protectsBranch(ref.Name):
			protected = append(protected, ref)
		case ref.Name.Kind() == Archive:
			archives = append(archives, ref)
		default:
			rest = append(rest, ref)
		}
	}
	c.containers = c.newWitnesses(slices.Concat(first, protected))
	c.archives = c.newWitnesses(archives)
	c.lasting = c.newWitnesses(slices.Concat(first, protected, archives, rest))
	return nil
}

func (c *court) newWitnesses(refs []Ref) *witnesses {
	w := &witnesses{position: map[RefName]int{}, naming: map[ID][]Ref{}}
	for _, ref := range refs {
		w.name(ref.ID, ref)
		if peeled := c.objects[ref.ID].Peeled; peeled != ref.ID && peeled != "" {
			w.name(peeled, ref)
		}
		if tip := c.commit(ref.ID); tip != nil {
			w.position[ref.Name] = len(w.refs)
			w.refs, w.tips = append(w.refs, ref), append(w.tips, tip)
		}
	}
	w.reach = newReach(c.graph, w.tips...)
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

// holding returns a ref, other than the one excepted, that reaches the commit.
func (w *witnesses) holding(n *node, except RefName) (Ref, bool) {
	skipped, isWitness := w.position[except]
	if !isWitness {
		skipped = -1
	}
	if tip, found := w.reach.find(n, skipped); found {
		return w.refs[tip], true
	}
	return Ref{}, false
}
