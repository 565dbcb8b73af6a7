package oracle

import "slices"

// The losses in this file are found without cutting the branch into runs, so they hold the definition itself to account.

// losesMarker reports whether the tip has a line, a name or a directory of its own making that has not been in the target.
func (b *branch) losesMarker() bool {
	had := map[string]bool{"": true, regular: true, executable: true}
	for _, c := range slices.Concat(b.candidates, b.recent(), b.tip.mergeBases(b.others...)) {
		for _, f := range c.Tree {
			for _, value := range f {
				had[value] = true
			}
		}
	}
	return b.anyChange(func(_ work, c change) bool { return b.tip.Tree.holds(c) && !had[c.value] })
}

// losesChange reports whether the tip has changed a line or a mode, or deleted a file, and the target has not done so.
func (b *branch) losesChange() bool {
	base := mergedBases(b.tip, b.others...)
	return b.anyChange(func(_ work, c change) bool {
		if c.part < mode || !b.tip.Tree.holds(c) || base.Tree.holds(c) || slices.Contains(base.unsure, c.id) {
			return false
		}
		return !b.target.Tree.holds(c) && !slices.ContainsFunc(b.candidates, func(at *Commit) bool { return at.makes(c) })
	})
}

// losesUndo reports whether the target has picked something that the branch took back, and has kept it.
func (b *branch) losesUndo() bool {
	base := mergedBases(b.tip, b.others...)
	return b.anyChange(func(w work, c change) bool {
		undone := w.undone(b.tip.Tree, base.Tree)
		return slices.Contains(undone, c) && !slices.Contains(base.unsure, c.id) && b.keeps(c, w) && b.pickedAlone(c, undone, b.tip)
	})
}

func (b *branch) anyChange(holds func(work, change) bool) bool {
	return slices.ContainsFunc(b.work, func(w work) bool {
		return slices.ContainsFunc(w.changes, func(c change) bool { return holds(w, c) })
	})
}

// undone returns the changes that none of the trees has.
func (w work) undone(trees ...Tree) []change {
	return slices.DeleteFunc(slices.Clone(w.changes), func(c change) bool {
		return slices.ContainsFunc(trees, func(t Tree) bool { return t.holds(c) })
	})
}

// makes reports whether the commit has a change that one of its parents lacks.
func (c *Commit) makes(ch change) bool {
	return c.Tree.holds(ch) && slices.ContainsFunc(c.Parents, func(parent *Commit) bool { return !parent.Tree.holds(ch) })
}

// keeps reports whether the target has a change, and has not given it up in any commit that its author had not seen.
func (b *branch) keeps(c change, w work) bool {
	return b.target.Tree.holds(c) && !slices.ContainsFunc(b.target.Beyond(w.commit), func(at *Commit) bool {
		return !at.Tree.holds(c) && slices.ContainsFunc(at.Parents, func(parent *Commit) bool { return parent.Tree.holds(c) })
	})
}

// pickedAlone reports whether a commit of the target that tip cannot reach makes the change, and none but the undone ones.
func (b *branch) pickedAlone(c change, undone []change, tip *Commit) bool {
	return slices.ContainsFunc(b.candidates, func(at *Commit) bool {
		return at.Ordinary() && at.makes(c) && !tip.Reaches(at) &&
			!slices.ContainsFunc(changes(at.Parents[0].Tree, at.Tree), func(other change) bool { return !slices.Contains(undone, other) })
	})
}
