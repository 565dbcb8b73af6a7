package graph

import "slices"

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
	Commits  []*Node
	children map[*Node][]*Node
	// positions holds the place of each tip in the list that was given.
	positions map[*Node][]int
}

// Outside returns what the tips reach and the subjects in without do not.
func (g *Graph) Outside(tips, without []*Node) *Outside {
	o := &Outside{children: map[*Node][]*Node{}, positions: map[*Node][]int{}}
	seen := g.Ancestors(without...)
	for i, tip := range tips {
		o.positions[tip] = append(o.positions[tip], i)
		Walk(tip, func(n *Node) bool {
			if seen[n.index] || !n.loaded || n.Shallow {
				return false
			}
			seen[n.index], o.Commits = true, append(o.Commits, n)
			for _, parent := range n.Parents {
				o.children[parent] = append(o.children[parent], n)
			}
			return true
		})
	}
	return o
}

// Tips returns the positions of the tips that reach any of the commits, the nearest first.
func (o *Outside) Tips(commits ...*Node) (positions []int) {
	seen := map[*Node]bool{}
	for queue := slices.Clone(commits); len(queue) > 0; queue = queue[1:] {
		if n := queue[0]; !seen[n] {
			seen[n], positions, queue = true, append(positions, o.positions[n]...), append(queue, o.children[n]...)
		}
	}
	return positions
}
