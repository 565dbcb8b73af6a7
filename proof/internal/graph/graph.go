// Package graph answers which commits reach which. It reads history once for all refs, and only as deep as the
// questions need. Dates decide the order of reading, and no answer.
//
// Every question that may have to read on returns an error. After a failed read, "unreachable" is never an answer.
package graph

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"

	"guard.example/guard/proof/internal/object"
)

// Source yields every commit that the tips reach, once.
type Source interface {
	Commits(ctx context.Context, tips []object.ID) iter.Seq2[object.Commit, error]
}

// Node is a commit. Until it is loaded, only its id is known.
type Node struct {
	ID      object.ID
	Parents []*Node
	Shallow bool

	// index numbers the nodes in the order in which they were first named.
	index int
	// generation is greater than that of every parent. It changes as more is read.
	generation int
	loaded     bool
	// arrival numbers the nodes in the order in which they were loaded.
	arrival int
	// settled says that the node reaches the whole edge of what is loaded of the subjects' history. No unloaded commit
	// can then reach it, since history has no cycles, so what is loaded tells exactly which subjects do.
	settled bool
}

// FirstParent returns nil for a root.
func (n *Node) FirstParent() *Node {
	if len(n.Parents) == 0 {
		return nil
	}
	return n.Parents[0]
}

// ComesSoonAfter reports whether the other commit is this one, or a few first parents below it.
func (n *Node) ComesSoonAfter(other *Node) bool {
	const few = 128
	for i := 0; i < few && n != nil && n != other; i++ {
		n = n.FirstParent()
	}
	return n == other
}

// OldestFirst orders commits so that none comes before one of its ancestors.
func OldestFirst(a, b *Node) int {
	return cmp.Or(cmp.Compare(a.generation, b.generation), cmp.Compare(a.index, b.index))
}

// ReadOrder orders commits as they were read, which is the newest first as far as their dates are right.
func ReadOrder(a, b *Node) int { return cmp.Compare(a.arrival, b.arrival) }

// onEdge reports whether the node or one of its parents is still to be loaded.
func (n *Node) onEdge() bool {
	return !n.loaded || slices.ContainsFunc(n.Parents, func(parent *Node) bool { return !parent.loaded })
}

// Graph is the history of some tips.
type Graph struct {
	next  func() (object.Commit, error, bool)
	stop  func()
	nodes map[object.ID]*Node
	// subjects are the tips about whose history the graph gives exact answers.
	subjects []*Node
	// order lists the subjects' history, every node after its parents.
	order []*Node
	// arcs holds the indexes of each of those nodes and each of its parents, in the same order.
	arcs    []arc
	loaded  int
	shallow bool
	shared  bool
}

type arc struct{ child, parent int32 }

// Open returns the history of the subjects and of the other tips. It reads nothing yet.
func Open(ctx context.Context, source Source, subjects, others []object.ID) *Graph {
	g := &Graph{nodes: map[object.ID]*Node{}}
	for _, id := range subjects {
		g.subjects = append(g.subjects, g.Node(id))
	}
	g.next, g.stop = iter.Pull2(source.Commits(ctx, slices.Concat(subjects, others)))
	return g
}

// Close ends the reading.
func (g *Graph) Close() { g.stop() }

// Node returns the commit with the given id.
func (g *Graph) Node(id object.ID) *Node {
	n := g.nodes[id]
	if n == nil {
		n = &Node{ID: id, index: len(g.nodes)}
		g.nodes[id] = n
	}
	return n
}

// Loaded returns how many commits have been read.
func (g *Graph) Loaded() int { return g.loaded }

// Shallow reports whether a commit has been read whose parents are cut off.
func (g *Graph) Shallow() bool { return g.shallow }

// ReadError is why history could not be read on.
type ReadError struct{ error }

func (e ReadError) Unwrap() error { return e.error }

// ErrShared is the answer to a question that needs more history while the graph is shared.
var ErrShared = errors.New("history cannot be read while it is shared")

// Share reads nothing while use runs, so that its goroutines may all ask about the commits that are loaded.
// They may neither name a new commit nor ask a [Reach].
func (g *Graph) Share(use func()) {
	if !g.shared {
		g.shared = true
		defer func() { g.shared = false }()
	}
	use()
}

// firstRead is enough commits for an amend, and for most pushes that add a few.
const firstRead = 8

// Grow reads a quarter as much again, and reports whether there was anything left to read.
func (g *Graph) Grow() (bool, error) {
	if g.shared {
		return false, ErrShared
	}
	before := g.loaded
	var failure error
	for range max(firstRead, g.loaded/4) {
		commit, err, more := g.next()
		if err != nil {
			failure = ReadError{err}
			// The source ends after its error, and that must never pass for the end of history.
			g.next = func() (object.Commit, error, bool) { return object.Commit{}, err, true }
		}
		if !more || err != nil {
			break
		}
		g.add(commit)
	}
	if g.loaded == before {
		return false, failure
	}
	g.number()
	return true, nil
}

func (g *Graph) add(commit object.Commit) {
	n := g.Node(commit.ID)
	n.Shallow, n.loaded, n.arrival = commit.Shallow, true, g.loaded
	for _, parent := range commit.Parents {
		n.Parents = append(n.Parents, g.Node(parent))
	}
	g.loaded++
	g.shallow = g.shallow || commit.Shallow
}

// Settle reads on until it is known exactly which subjects reach the commit.
func (g *Graph) Settle(n *Node) error {
	for !n.settled {
		if more, err := g.Grow(); !more {
			return err
		}
	}
	return nil
}

// Walk visits the commits from a tip downwards, nearest first, and goes on below those for which visit says so.
// visit sees a commit once for each child that leads to it.
func Walk(tip *Node, visit func(*Node) bool) {
	for queue := []*Node{tip}; len(queue) > 0; queue = queue[1:] {
		if visit(queue[0]) {
			queue = append(queue, queue[0].Parents...)
		}
	}
}

// Collect returns the commits that the tip reaches without passing one for which stop holds, nearest first.
func Collect(tip *Node, stop func(*Node) (bool, error)) ([]*Node, error) {
	var commits []*Node
	seen := map[*Node]bool{tip: true}
	for queue := []*Node{tip}; len(queue) > 0; queue = queue[1:] {
		if stops, err := stop(queue[0]); err != nil {
			return nil, err
		} else if stops {
			continue
		}
		commits = append(commits, queue[0])
		for _, parent := range queue[0].Parents {
			if !seen[parent] {
				seen[parent], queue = true, append(queue, parent)
			}
		}
	}
	return commits, nil
}
