package oracle

import "slices"

// lenient gives the branch the benefit of every doubt: a condition fails only where it plainly does.
type lenient struct {
	branch *branch
	// waived is a condition that is not asked for.
	waived Verdict
}

func (lenient) inDoubt() bool { return true }

func (lenient) needNotLand(s step) bool {
	return !slices.ContainsFunc(s.work, func(w work) bool { return len(w.files) > 0 })
}

func (l lenient) candidates() []*Commit {
	if l.waived == Reached {
		return l.branch.recent()
	}
	return l.branch.candidates
}

func (l lenient) landedIn(r *run, c *Commit) bool {
	before := c.Parents[0].Tree
	changed := func(id fileID) bool { return before[id] != c.Tree[id] }
	differs := func(id fileID) bool { return !mayGive(r.base.Tree[id], before[id], r.tip.Tree[id], c.Tree[id]) }
	return (l.waived == Untouched || slices.ContainsFunc(r.files, changed) || slices.ContainsFunc(r.unsure, changed)) &&
		(l.waived == Differs || !slices.ContainsFunc(r.files, differs)) &&
		(l.waived == Reached || !r.tip.Reaches(c)) &&
		(l.waived == UndoLost || !l.losesUndo(r, c))
}

func (l lenient) inOrder(earlier, later landing) bool {
	return l.waived == OutOfOrder || !overlap(earlier.run.paths, later.run.paths) ||
		earlier.commit == later.commit || !earlier.commit.Reaches(later.commit)
}

// mayGive reports whether the replay of a file gives got, if the target's renames are followed as far as can be.
func mayGive(base, ours, theirs, got file) bool {
	switch {
	case !theirs.exists() && base.exists() && ours.exists():
		ours = ours.at(base)
	case !base.exists() && ours.exists() && theirs.exists():
		ours = ours.at(theirs)
	}
	want, clean := mergeFile(base, ours, theirs)
	if !clean || !want.exists() || !got.exists() {
		return clean && want == got
	}
	// The landing may move the file too, but not in place of the run's own rename, nor back to where the run found it.
	lacksName := want[name] != ours[name] && got[name] != want[name]
	lacksMove := want[directory] != ours[directory] && got[directory] == ours[directory]
	return got.at(want) == want && !lacksName && !lacksMove
}

// losesUndo reports whether the target, to this day, has something that the run did and took back.
func (l lenient) losesUndo(r *run, landing *Commit) bool {
	b := l.branch
	return slices.ContainsFunc(r.work, func(w work) bool {
		undone := w.undone(r.tip.Tree, b.tip.Tree, r.base.Tree)
		return slices.ContainsFunc(undone, func(c change) bool {
			return !slices.Contains(r.unsure, c.id) && b.keeps(c, w) && (landing.Tree.holds(c) || b.pickedAlone(c, undone, r.tip))
		})
	})
}
