package lines

import (
	"maps"
	"slices"
)

// Edits are compared by their places in one file, and letter for letter. That fails for lines that were indented, or have
// moved to another file. An edit among those is known again by the landmarks near it.

// A trace is a written or deleted line, with something of its surroundings. What it leaves out is zero.
type trace struct {
	line    Mark
	deleted bool
	// above and below are the nearest landmarks, and before and after the lines that adjoin it.
	above, below, before, after Mark
}

func besideLandmark(line, landmark Mark, d direction) trace {
	if d == up {
		return trace{line: line, above: landmark}
	}
	return trace{line: line, below: landmark}
}

// weight says whether a trace is enough to know an edit by. It is if it gives the line's very place, or if its landmark is
// indented otherwise than in the reference. Any other landmark says too little: a new function may end with the same line
// as the one before it. So does a landmark that the version has twice.
type weight bool

const weak, enough weight = false, true

// Traces holds those of some edits.
type Traces map[trace]weight

// Traces returns those of the edits from old to new, unless one of some other versions has them too.
func (l Landmarks) Traces(old, new Text, others ...Text) Traces {
	edited := hunks(old, new)
	var written []Mark
	for _, h := range edited {
		written = appendBare(written, worded(new[h.from:h.to]))
	}
	s := scope{l, setOf(written), vicinity(old, new, edited).where(l.has)}
	return s.beyond(new, append([]Text{old}, others...))
}

// Arrived reports whether another file gains one of the traces, other than by gaining lines of the reference as they are.
func (l Landmarks) Arrived(traces Traces, old, new Text) bool {
	var written, near []Mark
	for t := range traces {
		written, near = append(written, t.line), append(near, t.above, t.below)
	}
	for t := range (scope{l, setOf(written), setOf(near)}).beyond(new, []Text{slices.Concat(old, l.reference)}) {
		if _, found := traces[t]; found {
			return true
		}
	}
	return false
}

// Meet reports whether two versions of one file have an edit in common.
func (ts Traces) Meet(others Traces) bool {
	for t, ours := range ts {
		if theirs, found := others[t]; found && (ours == enough || theirs == enough) {
			return true
		}
	}
	return false
}

// Beside returns the traces of lines that are written beside one of the landmarks.
func (ts Traces) Beside(landmarks Set) Traces {
	beside := Traces{}
	for t, w := range ts {
		if !t.deleted && (landmarks.has(t.above) || landmarks.has(t.below)) {
			beside[t] = w
		}
	}
	return beside
}

// scope limits traces to some written lines, and to those near some landmarks.
type scope struct {
	Landmarks
	written, near Set
}

// beyond returns the traces that a text has more often than any of the others.
func (s scope) beyond(text Text, others []Text) Traces {
	traces, counts := Traces{}, map[trace]int{}
	s.eachTrace(text, func(t trace, w weight) { traces[t], counts[t] = traces[t] || w, counts[t]+1 })
	for _, other := range others {
		if len(traces) == 0 {
			break
		}
		left := maps.Clone(counts)
		s.eachTrace(other, func(t trace, _ weight) {
			if left[t]--; left[t] == 0 {
				delete(traces, t)
			}
		})
	}
	return traces
}

func (s scope) eachTrace(text Text, visit func(trace, weight)) {
	w := walk{s, text, map[Mark]int{}, visit}
	var found []int
	for i, line := range text {
		if mark := bare(line); s.near.has(mark) {
			found = append(found, i)
			w.copies[mark]++
		}
	}
	next := 0
	for _, at := range found {
		w.deletion(at, up)
		w.deletion(at, down)
		for next = max(next, at-reach); next < min(len(text), at+1+reach); next++ {
			if s.written.has(bare(text[next])) {
				w.writing(next)
			}
		}
	}
}

// walk finds the traces in one text.
type walk struct {
	scope
	text Text
	// copies counts how often the text has each of the landmarks in scope.
	copies map[Mark]int
	visit  func(trace, weight)
}

// weightOf returns that of a trace with no more than the landmark at a position.
func (w walk) weightOf(at int) weight {
	mark := bare(w.text[at])
	return w.copies[mark] == 1 && w.text[at] != w.reference[w.positions[mark]]
}

// writing visits the traces of the line at a position.
func (w walk) writing(at int) {
	line := bare(w.text[at])
	above, before := w.side(at, up)
	below, after := w.side(at, down)
	switch {
	case above != 0 && above == before || below != 0 && below == after:
		w.visit(trace{line: line, before: before, after: after}, w.copies[before] == 1 || w.copies[after] == 1)
	case above != 0 && below != 0:
		w.visit(trace{line: line, above: above, below: below, before: before, after: after}, enough)
	}
	if above != 0 && below != 0 && w.positions[above]+1 == w.positions[below] {
		w.visit(trace{line: line, above: above, below: below}, w.copies[above] == 1 || w.copies[below] == 1)
	}
}

// side visits a line's trace on one side. It returns the nearest landmark there, if that is in scope, and the adjoining line.
func (w walk) side(at int, d direction) (landmark, adjoining Mark) {
	marks := outward(w.text, at, d)
	if len(marks) == 0 {
		return 0, 0
	}
	if i := slices.IndexFunc(marks, w.has); i >= 0 && w.near.has(marks[i]) {
		landmark = marks[i]
		w.visit(besideLandmark(bare(w.text[at]), landmark, d), w.weightOf(at+(i+1)*int(d)))
	}
	return landmark, marks[0]
}

// deletion visits a trace if the next landmark on one side of the one at a position is gone, with nothing in its place.
func (w walk) deletion(at int, d direction) {
	landmark := bare(w.text[at])
	was, is := outward(w.reference, w.positions[landmark], d), outward(w.text, at, d)
	i := slices.IndexFunc(was, w.has)
	if i < 0 || !w.near.has(was[i]) || w.copies[was[i]] > 0 {
		return
	}
	kept := 0
	for kept < min(i, len(is)) && is[kept] == was[kept] {
		kept++
	}
	if kept == len(is) || slices.Contains(was[i+1:], is[kept]) {
		t := besideLandmark(was[i], landmark, -d)
		t.deleted = true
		w.visit(t, w.weightOf(at))
	}
}
