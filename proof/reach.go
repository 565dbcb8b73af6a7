package proof

// reach is the history of some tips, for asking about many commits in the time of one walk.
// It remembers up to two of the tips that reach each commit, so that any one tip can be left out of an answer.
type reach struct {
	graph *graph
	// by holds positions in the list of tips, counted from 1.
	by [][2]int32
	// open are the marks that wait for their commit to be loaded.
	open []mark
	// followed is how much of the graph the marks have been carried through.
	followed int
}

type mark struct {
	node *node
	tip  int32
}

func newReach(g *graph, tips ...*node) *reach {
	r := &reach{graph: g, followed: -1}
	for i, tip := range tips {
		r.open = append(r.open, mark{tip, int32(i + 1)})
	}
	return r
}

// has reports whether any tip reaches the commit.
func (r *reach) has(n *node) bool {
	_, found := r.find(n, -1)
	return found
}

// find returns the position of a tip that reaches the commit, other than the one at position except.
func (r *reach) find(n *node, except int) (tip int, found bool) {
	for {
		if tip, found = r.known(n, except); found || n.settled || !r.graph.grow() {
			return tip, found
		}
	}
}

// known is find over what has been loaded so far.
func (r *reach) known(n *node, except int) (tip int, found bool) {
	r.follow()
	if n.index < len(r.by) {
		for _, by := range r.by[n.index] {
			if tip = int(by) - 1; tip >= 0 && tip != except {
				return tip, true
			}
		}
	}
	return 0, false
}

func (r *reach) follow() {
	if r.followed == r.graph.loaded {
		return
	}
	r.followed = r.graph.loaded
	r.by = append(r.by, make([][2]int32, len(r.graph.nodes)-len(r.by))...)
	waiting := r.open
	r.open = nil
	for _, m := range waiting {
		walk(m.node, func(n *node) bool {
			by := &r.by[n.index]
			switch {
			case !n.loaded:
				r.open = append(r.open, mark{n, m.tip})
				return false
			case by[0] == m.tip || by[1] != 0:
				return false
			case by[0] == 0:
				by[0] = m.tip
			default:
				by[1] = m.tip
			}
			return true
		})
	}
}
