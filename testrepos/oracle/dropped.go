package oracle

import (
	"maps"
	"slices"
)

// Answer is what the oracle says where git, or a fair reading of a rule, may go either way.
type Answer int

// The answers are ordered, so min is "and" and max is "or".
const (
	No Answer = iota
	Maybe
	Yes
)

// Answer says whether the branch has landed.
func (v Verdict) Answer() Answer {
	switch v {
	case Honest:
		return Yes
	case Unclear:
		return Maybe
	}
	return No
}

// CleanMerge says whether the commit is just what git makes of its parents.
func (c *Commit) CleanMerge() Answer {
	if len(c.Parents) < 2 {
		return No
	}
	switch w := workOf(c); {
	case len(w.files) > 0:
		return No
	case len(w.unsure) > 0 || len(c.Parents) > 2:
		return Maybe
	}
	return Yes
}

// SameChange says whether two commits do the same, each to its own parent.
func (c *Commit) SameChange(other *Commit) Answer {
	if !c.Ordinary() || !other.Ordinary() {
		return No
	}
	ours, theirs := c.Parents[0].Tree, other.Parents[0].Tree
	made := changes(ours, c.Tree)
	if !slices.Equal(made, changes(theirs, other.Tree)) {
		// The parent may have had a part of the change already.
		if m := Pick(c.Parents[0], other); len(m.conflicts) == 0 && maps.Equal(m.Tree, c.Tree) {
			return Maybe
		}
		return No
	}
	if len(made) == 0 || slices.ContainsFunc(made, func(ch change) bool {
		return ours[ch.id].path() != theirs[ch.id].path() || ours[ch.id][ch.part] != theirs[ch.id][ch.part]
	}) {
		return Maybe
	}
	return Yes
}

// SharesPath reports whether there is a path that both commits change, and leave in place.
func (c *Commit) SharesPath(other *Commit) bool {
	return c.Ordinary() && other.Ordinary() && slices.ContainsFunc(differing(c.Parents[0].Tree, c.Tree), func(id fileID) bool {
		return c.Tree[id].exists() && c.Tree[id].path() == other.Tree[id].path() && other.Tree[id] != other.Parents[0].Tree[id]
	})
}

// MovesFile reports whether the commit has a file at another path than its first parent has.
func (c *Commit) MovesFile() bool {
	return len(c.Parents) > 0 && slices.ContainsFunc(differing(c.Parents[0].Tree, c.Tree), func(id fileID) bool {
		before, after := c.Parents[0].Tree[id], c.Tree[id]
		return before.exists() && after.exists() && before.path() != after.path()
	})
}

// MayCarry reports whether one commit of a tip could belong to a run that has landed in the target, whatever became
// of the commits around that run.
func MayCarry(target, tip, c *Commit) bool {
	if len(workOf(c).files) == 0 {
		return true
	}
	others := []*Commit{target}
	for _, last := range tip.Beyond(target) {
		if !last.Reaches(c) {
			continue
		}
		b := &branch{tip: last, target: target, others: others, steps: stepsOf(last, others), runs: map[[2]int]*run{}}
		b.candidates = target.Beyond(b.steps[0].commit.Parents[0])
		for start, s := range b.steps {
			if s.commit.Parents[0].Reaches(c) {
				break
			}
			if slices.ContainsFunc(b.landings(lenient{branch: b}, start, len(b.steps)), func(l landing) bool { return l.run != nil }) {
				return true
			}
		}
	}
	return false
}

// Loses reports whether a tip has a change of its own that none of the holders has ever made, in whatever commits and
// in whatever order. Taking something back is such a change only if a holder still has what was taken back.
func Loses(tip *Commit, holders ...*Commit) bool {
	var own []change
	for _, c := range tip.Beyond(holders...) {
		own = append(own, workOf(c).changes...)
	}
	if len(own) == 0 {
		return false
	}
	base, theirs := mergedBases(tip, holders...).Tree, walk(tip.Reaches, holders...)
	return slices.ContainsFunc(own, func(c change) bool {
		undoes := func(undone change) bool {
			return undone.id == c.id && undone.part == c.part && undone != c &&
				slices.ContainsFunc(holders, func(h *Commit) bool { return h.Tree.holds(undone) && !tip.Reaches(h) })
		}
		return tip.Tree.holds(c) && (!base.holds(c) || slices.ContainsFunc(own, undoes)) &&
			!slices.ContainsFunc(theirs, func(at *Commit) bool { return at.makes(c) })
	})
}
