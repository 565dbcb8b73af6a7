package graph

// Reach is the history of some tips, for asking about many commits in the time of one walk.
// It remembers up to two of the tips that reach each commit, so that any one tip can be left out of an answer.
type Reach struct {
	graph *Graph
	// by holds, for each commit, positions in the list of tips, counted from 1.
	by [][2]int32
	// waiting are the marks whose commit is not loaded yet.
	waiting []mark
	// followed is how much of the graph the marks have been carried through.
	followed int
}

type mark struct {
	node *Node
	tip  int32
}

// NoTip is the position of no tip.
const NoTip = -1

// Reach returns the history of the tips.
func (g *Graph) Reach(tips ...*Node) *Reach {
	r := &Reach{graph: g, followed: -1}
	for i, tip := range tips {
		r.waiting = append(r.waiting, mark{tip, int32(i + 1)})
	}
	return r
}

// Has reports whether any tip reaches the commit.
func (r *Reach) Has(n *Node) (bool, error) {
	tip, err := r.Find(n, NoTip)
	return tip != NoTip, err
}

// Find returns the position of a tip that reaches the commit, other than the one at position except, or else NoTip.
func (r *Reach) Find(n *Node, except int) (int, error) {
	for {
		if tip := r.known(n, except); tip != NoTip || n.settled {
			return tip, nil
		}
		if more, err := r.graph.Grow(); !more {
			return NoTip, err
		}
	}
}

// known is Find over what has been loaded so far.
func (r *Reach) known(n *Node, except int) int {
	r.follow()
	if n.index < len(r.by) {
		for _, by := range r.by[n.index] {
			if tip := int(by) - 1; tip != NoTip && tip != except {
				return tip
			}
		}
	}
	return NoTip
}

func (r *Reach) follow() {
	if r.followed == r.graph.loaded {
		return
	}
	r.followed = r.graph.loaded
	r.by = append(r.by, make([][2]int32, len(r.graph.nodes)-len(r.by))...)
	marks := r.waiting
	r.waiting = nil
	var stack []*Node
	for _, m := range marks {
		for stack = append(stack, m.node); len(stack) > 0; {
			n := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			switch by := &r.by[n.index]; {
			case !n.loaded:
				r.waiting = append(r.waiting, mark{n, m.tip})
			case by[0] == 0:
				by[0], stack = m.tip, append(stack, n.Parents...)
			case by[0] != m.tip && by[1] == 0:
				by[1], stack = m.tip, append(stack, n.Parents...)
			}
		}
	}
}
