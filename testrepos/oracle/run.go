package oracle

import "slices"

// work is what one commit does by itself: a merge, against the clean merge of its parents.
type work struct {
	commit  *Commit
	changes []change
	// files are those that it surely touches, and unsure those that it may touch.
	files, unsure []fileID
}

func workOf(c *Commit) work {
	clean := Merge(c.Parents...)
	if len(c.Parents) > 2 {
		// Whether an octopus conflicts depends on the order of its parents.
		clean.unsure = append(clean.unsure, clean.conflicts...)
	}
	w := work{commit: c, unsure: clean.unsure}
	for _, id := range slices.Concat(differing(clean.Tree, c.Tree), clean.conflicts) {
		if slices.Contains(clean.unsure, id) {
			continue
		}
		w.files = append(w.files, id)
		for _, ch := range fileChanges(id, clean.Tree[id], c.Tree[id]) {
			// To settle a conflict in favour of one side is to do nothing new.
			taken := slices.ContainsFunc(c.Parents, func(parent *Commit) bool { return parent.Tree.holds(ch) })
			if !taken || !slices.Contains(clean.conflicts, id) {
				w.changes = append(w.changes, ch)
			}
		}
	}
	return w
}

// step is a commit on the branch's first-parent line, with the work of the side branches that it merges.
type step struct {
	commit       *Commit
	work         []work
	mergesTarget bool
}

// stepsOf returns what a tip has beyond the others, oldest first.
func stepsOf(tip *Commit, others []*Commit) []step {
	var steps []step
	for c := tip; !c.reachedBy(others); c = c.Parents[0] {
		s := step{commit: c}
		for _, merged := range c.Beyond(c.Parents[0]) {
			if merged.reachedBy(others) {
				s.mergesTarget = true
			} else {
				s.work = append(s.work, workOf(merged))
			}
		}
		steps = append(steps, s)
	}
	slices.Reverse(steps)
	return steps
}

// run is consecutive steps, which land as one.
type run struct {
	base         Merged
	tip          *Commit
	work         []work
	mergesTarget bool
	// files are those that the run surely touches, and unsure those that it may touch.
	files, unsure []fileID
	// paths are where it surely touches them.
	paths []string
}

func newRun(steps []step, others []*Commit) *run {
	r := &run{base: Merged{Tree: steps[0].commit.Parents[0].Tree}, tip: steps[len(steps)-1].commit}
	if r.mergesTarget = slices.ContainsFunc(steps, func(s step) bool { return s.mergesTarget }); r.mergesTarget {
		r.base = mergedBases(r.tip, others...)
	}
	r.unsure = slices.Clone(r.base.unsure)
	r.touch(differing(r.base.Tree, r.tip.Tree), r.base.Tree, r.tip.Tree)
	for _, s := range steps {
		for _, w := range s.work {
			r.work, r.unsure = append(r.work, w), append(r.unsure, w.unsure...)
			r.touch(w.files, w.commit.Tree)
		}
	}
	return r
}

func (r *run) touch(ids []fileID, trees ...Tree) {
	for _, id := range ids {
		if slices.Contains(r.base.unsure, id) {
			continue
		}
		if !slices.Contains(r.files, id) {
			r.files = append(r.files, id)
		}
		for _, tree := range trees {
			if tree[id].exists() {
				r.paths = append(r.paths, tree[id].path())
			}
		}
	}
}

func overlap[T comparable](a, b []T) bool {
	return slices.ContainsFunc(a, func(x T) bool { return slices.Contains(b, x) })
}
