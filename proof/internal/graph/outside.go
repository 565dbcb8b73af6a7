package graph

import (
	"math/big"
	"slices"
)

// Include makes subjects of tips that the graph was opened on, so that answers about their history are exact too.
func (g *Graph) Include(tips ...*Node) {
	if len(tips) == 0 {
		return
	}
	g.subjects = append(g.subjects, tips...)
	for _, n := range g.order {
		n.settled = false
	}
	g.number()
}

// Outside is the loaded history of many tips, without that of some subjects. It reads nothing, so it may miss.
type Outside struct {
	// Commits leaves out those whose parents are cut off.
	Commits []*Node
	// children and positions go by a node's index. positions holds the places of a tip in the list that was given.
	children  [][]*Node
	positions [][]int
}

// Outside returns what the tips reach and the subjects in without do not.
func (g *Graph) Outside(tips, without []*Node) *Outside {
	o := &Outside{children: make([][]*Node, len(g.nodes)), positions: make([][]int, len(g.nodes))}
	seen := g.Ancestors(without...)
	for i, tip := range tips {
		o.positions[tip.index] = append(o.positions[tip.index], i)
		Walk(tip, func(n *Node) bool {
			if seen[n.index] || !n.loaded || n.Shallow {
				return false
			}
			seen[n.index], o.Commits = true, append(o.Commits, n)
			for _, parent := range n.Parents {
				o.children[parent.index] = append(o.children[parent.index], n)
			}
			return true
		})
	}
	return o
}

// Tips returns the positions of the tips that reach any of the commits, the nearest first.
func (o *Outside) Tips(commits ...*Node) (positions []int) {
	var seen big.Int
	queue := slices.Clone(commits)
	for next := 0; next < len(queue); next++ {
		if n := queue[next]; n.index < len(o.children) && seen.Bit(n.index) == 0 {
			seen.SetBit(&seen, n.index, 1)
			positions = append(positions, o.positions[n.index]...)
			queue = append(queue, o.children[n.index]...)
		}
	}
	return positions
}
