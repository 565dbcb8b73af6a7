package graph

import (
	"cmp"
	"slices"
)

// Reaches reports whether to is from or one of its ancestors. Both are in the subjects' history.
func (g *Graph) Reaches(from, to *Node) (bool, error) {
	for !loadedPath(from, to) {
		if to.settled {
			return false, nil
		}
		if more, err := g.Grow(); !more {
			return false, err
		}
	}
	return true, nil
}

func loadedPath(from, to *Node) bool {
	if from.generation <= to.generation {
		return from == to
	}
	seen := map[*Node]bool{}
	for queue := []*Node{from}; len(queue) > 0; queue = queue[1:] {
		for _, parent := range queue[0].Parents {
			if parent == to {
				return true
			}
			if parent.generation > to.generation && !seen[parent] {
				seen[parent] = true
				queue = append(queue, parent)
			}
		}
	}
	return false
}

// Newest returns those of the commits that none of the others reaches, oldest first.
func (g *Graph) Newest(commits []*Node) ([]*Node, error) {
	var newest []*Node
	commits = slices.Compact(slices.SortedFunc(slices.Values(commits), OldestFirst))
	for _, n := range commits {
		reached := false
		for _, other := range commits {
			if reached || other == n {
				continue
			}
			var err error
			if reached, err = g.Reaches(other, n); err != nil {
				return nil, err
			}
		}
		if !reached {
			newest = append(newest, n)
		}
	}
	return newest, nil
}

// MergeBases returns the newest commits that both one of ours and theirs reach, oldest first.
func (g *Graph) MergeBases(ours []*Node, theirs *Node) ([]*Node, error) {
	for {
		bases, unsettled := loadedMergeBases(ours, theirs)
		if unsettled == nil {
			return bases, nil
		}
		before := g.loaded
		if err := g.Settle(unsettled); err != nil || g.loaded == before {
			return bases, err
		}
	}
}

// loadedMergeBases paints history from both sides, newest first, as git merge-base does. If it has to judge a commit
// that an unloaded one might reach, it returns that commit too, and the bases are only a guess.
func loadedMergeBases(ours []*Node, theirs *Node) (bases []*Node, unsettled *Node) {
	const byOurs, byTheirs, belowABase = 1, 2, 4
	var queue []*Node
	paint := map[*Node]uint8{}
	mark := func(n *Node, colours uint8) {
		if paint[n] == 0 {
			at, _ := slices.BinarySearchFunc(queue, n, OldestFirst)
			queue = slices.Insert(queue, at, n)
		}
		paint[n] |= colours
	}
	mark(theirs, byTheirs)
	for _, n := range ours {
		mark(n, byOurs)
	}
	for slices.ContainsFunc(queue, func(n *Node) bool { return paint[n]&belowABase == 0 }) {
		n := queue[len(queue)-1]
		queue = queue[:len(queue)-1]
		if paint[n]&belowABase == 0 && !n.settled {
			unsettled = cmp.Or(unsettled, n)
		}
		if paint[n] == byOurs|byTheirs {
			bases, paint[n] = append(bases, n), paint[n]|belowABase
		}
		for _, parent := range n.Parents {
			mark(parent, paint[n])
		}
	}
	slices.Reverse(bases)
	return bases, unsettled
}

// Set is some of the commits that were loaded when it was made.
type Set []bool

// Has reports whether the commit is in the set.
func (s Set) Has(n *Node) bool { return n.index < len(s) && s[n.index] }

// Ancestors returns the commits that are known to be reached from the given ones, those included.
func (g *Graph) Ancestors(of ...*Node) Set {
	set := make(Set, len(g.nodes))
	for _, n := range of {
		set[n.index] = true
	}
	for _, a := range slices.Backward(g.arcs) {
		set[a.parent] = set[a.parent] || set[a.child]
	}
	return set
}

// CommonAncestors returns the commits that each of the given ones is known to reach. Given none, it returns none.
func (g *Graph) CommonAncestors(of []*Node) Set {
	var common Set
	for _, n := range of {
		reached := g.Ancestors(n)
		for i, byTheOthers := range common {
			reached[i] = reached[i] && byTheOthers
		}
		common = reached
	}
	return common
}

// Descendants returns the commits of the subjects' history that are known to reach the given one, itself included.
func (g *Graph) Descendants(n *Node) Set {
	set := make(Set, len(g.nodes))
	set[n.index] = true
	for _, a := range g.arcs {
		set[a.child] = set[a.child] || set[a.parent]
	}
	return set
}

// Since returns the commits of the tip's history that lie above the edge of what is loaded and are not in below, in
// the order in which they were read. A settled commit reaches all that the edge leaves out.
func (g *Graph) Since(tip *Node, below Set) []*Node {
	var commits []*Node
	reached := g.Ancestors(tip)
	for _, n := range g.order {
		if reached.Has(n) && !below.Has(n) && !n.onEdge() {
			commits = append(commits, n)
		}
	}
	slices.SortFunc(commits, func(a, b *Node) int { return cmp.Compare(a.index, b.index) })
	return commits
}
