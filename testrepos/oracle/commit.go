package oracle

import (
	"maps"
	"slices"
)

// Commit is a commit of a made-up history. All the commits of a history have the same root.
type Commit struct {
	// ID is empty until the commit is in a repository.
	ID      string
	Parents []*Commit
	Tree    Tree
	note    string
	// depth is greater than that of every parent.
	depth int
}

// NewCommit returns a commit. The note says how it came about.
func NewCommit(note string, tree Tree, parents ...*Commit) *Commit {
	c := &Commit{Parents: parents, Tree: tree, note: note}
	for _, parent := range parents {
		c.depth = max(c.depth, parent.depth+1)
	}
	return c
}

// Child returns a commit on top of c, or c itself if the tree changes nothing.
func (c *Commit) Child(note string, tree Tree) *Commit {
	if maps.Equal(tree, c.Tree) {
		return c
	}
	return NewCommit(note, tree, c)
}

// Note says how the commit came about.
func (c *Commit) Note() string { return c.note }

// Ordinary reports whether the commit is neither a root nor a merge.
func (c *Commit) Ordinary() bool { return len(c.Parents) == 1 }

// walk returns the commits that the tips reach without passing one at which it is told to stop, parents first.
func walk(stop func(*Commit) bool, tips ...*Commit) []*Commit {
	var found []*Commit
	var visit func(commits []*Commit)
	seen := map[*Commit]bool{}
	visit = func(commits []*Commit) {
		for _, c := range commits {
			if !seen[c] && !stop(c) {
				seen[c] = true
				visit(c.Parents)
				found = append(found, c)
			}
		}
	}
	visit(tips)
	return found
}

// Reaches reports whether other is c or an ancestor of c.
func (c *Commit) Reaches(other *Commit) bool {
	for c.depth > other.depth && c.Ordinary() {
		c = c.Parents[0]
	}
	if c.depth <= other.depth {
		return c == other
	}
	return slices.Contains(walk(func(at *Commit) bool { return at.depth < other.depth }, c), other)
}

func (c *Commit) reachedBy(tips []*Commit) bool {
	return slices.ContainsFunc(tips, func(tip *Commit) bool { return tip.Reaches(c) })
}

// Beyond returns the commits that c reaches and none of the tips does, parents first.
func (c *Commit) Beyond(tips ...*Commit) []*Commit {
	return walk(func(at *Commit) bool { return at.reachedBy(tips) }, c)
}

// mergeBases returns the newest commits that both c and one of the others reach.
func (c *Commit) mergeBases(others ...*Commit) []*Commit {
	var common []*Commit
	walk(func(at *Commit) bool {
		shared := at.reachedBy(others)
		if shared && !at.reachedBy(common) {
			common = append(slices.DeleteFunc(common, at.Reaches), at)
		}
		return shared
	}, c)
	return common
}
