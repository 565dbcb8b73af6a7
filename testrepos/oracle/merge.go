package oracle

import (
	"maps"
	"slices"
)

// Merged is the outcome of a three-way merge.
type Merged struct {
	// Tree has our side of each conflict.
	Tree Tree
	// conflicts are files on which git is sure to stop, and unsure those of which it may make something else.
	conflicts, unsure []fileID
}

// Clean reports whether git is sure to give the same tree, without a conflict.
func (m Merged) Clean() bool { return len(m.conflicts)+len(m.unsure) == 0 }

func threeWay[T comparable](base, ours, theirs T) (merged T, clean bool) {
	if ours == base {
		return theirs, true
	}
	return ours, theirs == base || theirs == ours
}

func mergeFile(base, ours, theirs file) (merged file, clean bool) {
	merged, clean = threeWay(base, ours, theirs)
	if clean || !base.exists() || !ours.exists() || !theirs.exists() {
		return merged, clean
	}
	clean = true
	for p := range parts {
		value, ok := threeWay(base[p], ours[p], theirs[p])
		merged[p], clean = value, clean && ok
	}
	return merged, clean
}

func mergeTrees(base, ours, theirs Tree) Merged {
	m := Merged{Tree: maps.Clone(ours)}
	for _, id := range differing(base, theirs) {
		f, clean := mergeFile(base[id], ours[id], theirs[id])
		m.Tree.set(id, f)
		if !clean {
			m.conflicts = append(m.conflicts, id)
		} else if _, agreed := threeWay(base[id].path(), ours[id].path(), theirs[id].path()); !agreed {
			m.unsure = append(m.unsure, id) // One side has changed the name, and the other the directory.
		}
	}
	m.unsure = slices.Concat(m.unsure, stranded(base, ours, theirs), stranded(base, theirs, ours))
	return m
}

// stranded returns the files that one side has put in a directory which the other has emptied. git may take that
// directory for renamed, and move them along.
func stranded(base, side, other Tree) []fileID {
	return slices.DeleteFunc(differing(base, side), func(id fileID) bool {
		dir := side[id][directory]
		return side[id].path() == base[id].path() || !base.hasDirectory(dir) || other.hasDirectory(dir)
	})
}

// Merge merges commits, one after the other, each over all of its merge bases with those before it.
func Merge(commits ...*Commit) Merged {
	m := Merged{Tree: commits[0].Tree}
	for i := 1; i < len(commits); i++ {
		base := mergedBases(commits[i], commits[:i]...)
		next := mergeTrees(base.Tree, m.Tree, commits[i].Tree)
		m = Merged{next.Tree, slices.Concat(m.conflicts, next.conflicts), slices.Concat(m.unsure, base.unsure, next.unsure)}
	}
	return m
}

// mergedBases merges the merge bases. git does not stop at a conflict there, but goes on with a file of its own making.
func mergedBases(c *Commit, others ...*Commit) Merged {
	m := Merge(c.mergeBases(others...)...)
	return Merged{Tree: m.Tree, unsure: slices.Concat(m.conflicts, m.unsure)}
}

// Pick replays a commit on another.
func Pick(onto, c *Commit) Merged { return mergeTrees(c.Parents[0].Tree, onto.Tree, c.Tree) }

// Revert takes a commit back on top of another.
func Revert(onto, c *Commit) Merged { return mergeTrees(c.Tree, onto.Tree, c.Parents[0].Tree) }
