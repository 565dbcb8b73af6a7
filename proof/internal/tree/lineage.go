package tree

import (
	"hash/maphash"
	"slices"
	"sync"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/object"
)

// lineage chains the diffs that are known between commits and their parents. Following it answers most questions
// about a tree, and asking the source takes far longer.
type lineage struct {
	seed  maphash.Seed
	mutex sync.RWMutex
	links map[*graph.Node]*link
}

// link leads to a commit from one of its parents. Until such a diff is known, it has no parent.
type link struct {
	commit *graph.Node
	parent *link
	edge
	// onward holds the known diffs from the commit to its children.
	onward []edge
	// isStop holds for one commit in 64. A walk ends there, which keeps it short and leaves the source few trees to read.
	isStop bool
}

// edge is the diff between a commit and one of its parents.
type edge struct {
	diff []object.Change
	// paths has the bit of each path in the diff.
	paths uint64
}

func (e edge) change(path object.Path, bit uint64) *object.Change {
	if e.paths&bit != 0 {
		if i, found := find(e.diff, path); found {
			return &e.diff[i]
		}
	}
	return nil
}

func (l *lineage) bit(path object.Path) uint64 {
	return 1 << (maphash.String(l.seed, string(path)) % 64)
}

func (l *lineage) add(parent, commit *graph.Node, diff []object.Change) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, n := range []*graph.Node{parent, commit} {
		if l.links[n] == nil {
			l.links[n] = &link{commit: n, isStop: n.ID < "04"} // Those are 4 of the 256 bytes that an id may start with.
		}
	}
	e := edge{diff: diff}
	for _, change := range diff {
		e.paths |= l.bit(change.Path)
	}
	from, to := l.links[parent], l.links[commit]
	from.onward, to.parent, to.edge = append(from.onward, e), from, e
}

// file returns what a commit holds at a path, if the known diffs tell. Otherwise it returns a commit that holds the same.
func (l *lineage) file(commit *graph.Node, path object.Path) (file object.File, sameIn *graph.Node) {
	l.mutex.RLock()
	defer l.mutex.RUnlock()
	bit := l.bit(path)
	at := l.links[commit]
	if at == nil {
		return object.File{}, commit
	}
	for _, e := range at.onward {
		if change := e.change(path, bit); change != nil {
			return change.Old, nil
		}
	}
	for ; at != nil; at = at.parent {
		if change := at.change(path, bit); change != nil {
			return change.New, nil
		}
		commit = at.commit
		if at.isStop {
			break
		}
	}
	return object.File{}, commit
}

// longestSum is how many known diffs are added up, before it is faster to ask the source.
const longestSum = 32

// between returns the known diffs that lead from one commit to the other, or nil.
func (l *lineage) between(from, to *graph.Node) [][]object.Change {
	l.mutex.RLock()
	defer l.mutex.RUnlock()
	var diffs [][]object.Change
	for at := l.links[to]; at != nil && at.parent != nil && len(diffs) < longestSum; at = at.parent {
		diffs = append(diffs, at.diff)
		if at.parent.commit == from {
			slices.Reverse(diffs)
			return diffs
		}
	}
	return nil
}
