package graph

import "slices"

// widestEdge bounds the work of settling. With a wider edge, the graph just reads on.
const widestEdge = 1024

// number sets generation and settled in the subjects' history.
func (g *Graph) number() {
	g.order, g.arcs = g.parentsFirst(), g.arcs[:0]
	var edge []*Node
	for _, n := range g.order {
		n.generation = 0
		for _, parent := range n.Parents {
			n.generation = max(n.generation, parent.generation+1)
			g.arcs = append(g.arcs, arc{int32(n.index), int32(parent.index)})
		}
		if n.onEdge() {
			edge = append(edge, n)
		}
	}
	if len(edge) > widestEdge {
		return
	}
	// Each pass carries one bit for each of 64 commits of the edge up to the commits that reach it.
	misses, masks := make([]bool, len(g.nodes)), make([]uint64, len(g.nodes))
	for ends := range slices.Chunk(edge, 64) {
		clear(masks)
		for bit, n := range ends {
			masks[n.index] = 1 << bit
		}
		for _, n := range g.order {
			for _, parent := range n.Parents {
				masks[n.index] |= masks[parent.index]
			}
			misses[n.index] = misses[n.index] || masks[n.index] != 1<<len(ends)-1
		}
	}
	for _, n := range g.order {
		n.settled = !misses[n.index] && !n.onEdge()
	}
}

// parentsFirst lists the subjects' history so that every node comes after its parents.
func (g *Graph) parentsFirst() []*Node {
	type visit struct {
		node   *Node
		parent int
	}
	order, seen := make([]*Node, 0, len(g.nodes)), make([]bool, len(g.nodes))
	for stack := []visit{{node: &Node{Parents: g.subjects}}}; ; {
		top := &stack[len(stack)-1]
		switch {
		case top.parent < len(top.node.Parents):
			parent := top.node.Parents[top.parent]
			top.parent++
			if !seen[parent.index] {
				seen[parent.index] = true
				stack = append(stack, visit{node: parent})
			}
		case len(stack) == 1:
			return order
		default:
			order, stack = append(order, top.node), stack[:len(stack)-1]
		}
	}
}
