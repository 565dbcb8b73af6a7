package proof

import (
	"cmp"
	"context"
	"iter"
	"slices"
)

// node is a commit. Until it is loaded, only its id is known.
type node struct {
	id      ID
	parents []*node
	// index numbers the nodes, for tables that are indexed by node.
	index int
	// generation is greater than that of every parent.
	generation      int
	loaded, shallow bool
	// settled says that the node is above the whole edge of what is loaded of the subjects' history. No unloaded commit
	// can then reach it, since history has no cycles, so what is loaded tells exactly which subjects do.
	settled bool
}

// firstParent returns nil for a root.
func (n *node) firstParent() *node {
	if len(n.parents) == 0 {
		return nil
	}
	return n.parents[0]
}

// oldestFirst orders commits so that none comes before one of its ancestors.
func oldestFirst(a, b *node) int {
	return cmp.Or(cmp.Compare(a.generation, b.generation), cmp.Compare(a.index, b.index))
}

// onEdge reports whether the node or one of its parents is still to be loaded.
func (n *node) onEdge() bool {
	return !n.loaded || slices.ContainsFunc(n.parents, func(parent *node) bool { return !parent.loaded })
}

// graph is history, read once for all refs and only as deep as the questions need. Its answers do not rest on dates.
type graph struct {
	next  func() (Commit, error, bool)
	close func()
	nodes map[ID]*node
	// subjects are the tips about whose history the graph gives exact answers.
	subjects []*node
	loaded   int
	complete bool
	// err is why the graph ended early. From then on "unreachable" means nothing.
	err error
}

// newGraph returns the history of the subjects and of the other tips.
func newGraph(ctx context.Context, history History, subjects, others []ID) *graph {
	g := &graph{nodes: map[ID]*node{}}
	for _, id := range subjects {
		g.subjects = append(g.subjects, g.node(id))
	}
	g.next, g.close = iter.Pull2(history.Commits(ctx, slices.Concat(subjects, others)))
	return g
}

func (g *graph) node(id ID) *node {
	n := g.nodes[id]
	if n == nil {
		n = &node{id: id, index: len(g.nodes)}
		g.nodes[id] = n
	}
	return n
}

// firstRead is enough commits for most pushes.
const firstRead = 32

// grow reads a quarter as much again, and reports whether there was anything left to read.
func (g *graph) grow() bool {
	if g.complete {
		return false
	}
	for range max(firstRead, g.loaded/4) {
		commit, err, ok := g.next()
		if !ok || err != nil {
			g.complete, g.err = true, err
			break
		}
		n := g.node(commit.ID)
		n.shallow, n.loaded = commit.Shallow, true
		for _, parent := range commit.Parents {
			n.parents = append(n.parents, g.node(parent))
		}
		g.loaded++
	}
	g.survey()
	return true
}

// widestEdge bounds the work of a survey. With a wider edge, the graph just reads on.
const widestEdge = 1024

// survey sets generation and settled in the subjects' history.
func (g *graph) survey() {
	order := g.parentsFirst()
	var edge []*node
	for _, n := range order {
		n.generation = 0
		for _, parent := range n.parents {
			n.generation = max(n.generation, parent.generation+1)
		}
		if n.onEdge() {
			edge = append(edge, n)
		}
	}
	if len(edge) > widestEdge {
		return
	}
	short, masks := make([]bool, len(g.nodes)), make([]uint64, len(g.nodes))
	for ends := range slices.Chunk(edge, 64) {
		clear(masks)
		for bit, n := range ends {
			masks[n.index] = 1 << bit
		}
		for _, n := range order {
			for _, parent := range n.parents {
				masks[n.index] |= masks[parent.index]
			}
			short[n.index] = short[n.index] || masks[n.index] != 1<<len(ends)-1
		}
	}
	for _, n := range order {
		n.settled = !short[n.index] && !n.onEdge()
	}
}

// parentsFirst lists the subjects' history so that every node comes after its parents.
func (g *graph) parentsFirst() []*node {
	type visit struct {
		node   *node
		parent int
	}
	order, seen := make([]*node, 0, len(g.nodes)), make([]bool, len(g.nodes))
	for stack := []visit{{node: &node{parents: g.subjects}}}; ; {
		top := &stack[len(stack)-1]
		switch {
		case top.parent < len(top.node.parents):
			parent := top.node.parents[top.parent]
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

// reaches reports whether to is from or one of its ancestors. Both are in the subjects' history.
func (g *graph) reaches(from, to *node) bool {
	for !loadedPath(from, to) {
		if to.settled || !g.grow() {
			return false
		}
	}
	return true
}

func loadedPath(from, to *node) bool {
	if from.generation <= to.generation {
		return from == to
	}
	seen := map[*node]bool{}
	for queue := []*node{from}; len(queue) > 0; queue = queue[1:] {
		for _, parent := range queue[0].parents {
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

// walk visits the commits from a tip downwards, nearest first, and goes on below those for which visit says so.
// visit sees a commit once for each child that leads to it.
func walk(tip *node, visit func(*node) bool) {
	for queue := []*node{tip}; len(queue) > 0; queue = queue[1:] {
		if visit(queue[0]) {
			queue = append(queue, queue[0].parents...)
		}
	}
}
