package oracle

import "slices"

// strict accepts only what leaves no doubt, and what a search cannot be excused for missing.
type strict struct{ branch *branch }

func (strict) inDoubt() bool { return false }

func (strict) needNotLand(s step) bool {
	w := s.work[0]
	return s.mergesTarget && len(s.work) == 1 && len(w.commit.Parents) == 2 && len(w.files)+len(w.unsure) == 0
}

func (s strict) candidates() []*Commit { return s.branch.candidates }

func (s strict) landedIn(r *run, c *Commit) bool {
	before := c.Parents[0].Tree
	if len(r.unsure) > 0 || !slices.ContainsFunc(r.files, func(id fileID) bool { return sameEdit(r, id, before[id], c.Tree[id]) }) {
		return false
	}
	// On a line of history that lacks what the run was built on, a revert seems to be in effect already.
	if slices.ContainsFunc(r.tip.mergeBases(s.branch.others...), func(base *Commit) bool { return !c.Parents[0].Reaches(base) }) {
		return false
	}
	replay := mergeTrees(r.base.Tree, before, r.tip.Tree)
	return replay.Clean() && !overlap(r.files, differing(replay.Tree, c.Tree)) && !r.tip.Reaches(c) && !s.undoMatters(r)
}

func (strict) inOrder(earlier, later landing) bool {
	return !overlap(earlier.run.files, later.run.files) || earlier.commit != later.commit && later.commit.Reaches(earlier.commit)
}

// sameEdit reports whether a commit does to a file just what the run does, or what one of its commits does.
func sameEdit(r *run, id fileID, before, after file) bool {
	if before == after {
		return false
	}
	made := fileChanges(id, before, after)
	return slices.Equal(made, fileChanges(id, r.base.Tree[id], r.tip.Tree[id])) || slices.ContainsFunc(r.work, func(w work) bool {
		return w.commit.Ordinary() && slices.Equal(made, fileChanges(id, w.commit.Parents[0].Tree[id], w.commit.Tree[id]))
	})
}

// undoMatters reports whether the target has ever had something that the run did and took back. A run that merges
// the target starts afresh from its merge bases, and so answers for the steps before it too.
func (s strict) undoMatters(r *run) bool {
	all := r.work
	if r.mergesTarget {
		all = slices.DeleteFunc(slices.Clone(s.branch.work), func(w work) bool { return !r.tip.Reaches(w.commit) })
	}
	return slices.ContainsFunc(all, func(w work) bool {
		return slices.ContainsFunc(w.undone(r.tip.Tree), func(c change) bool {
			return slices.ContainsFunc(s.branch.candidates, func(at *Commit) bool { return at.Tree.holds(c) })
		})
	})
}
