package lines

import "maps"

// Edits are compared by their places in one file, and letter for letter. That fails for lines that were indented, or have
// moved to another file. A line that is written among those is known again by the landmarks near it.

// A trace is a line with the nearest landmark above it, or below it. An exact one has the lines just before and after it
// and, unless one of those is a landmark, both landmarks.
type trace struct {
	line, above, below, before, after Mark
}

// Traces holds those of some lines, and says of each whether it is enough to know the line by. One landmark is not, if it
// is still as the reference has it: a new function may end with the same line as the one before it. Nor is one that the
// version has twice.
type Traces map[trace]bool

// Written returns the traces of the lines that new has beyond old, and beyond each of some other versions.
func (l Landmarks) Written(old, new Text, others ...Text) Traces {
	added := map[Mark]bool{}
	for _, h := range hunks(old, new) {
		for _, line := range worded(new[h.from:h.to]) {
			added[bare(line)] = true
		}
	}
	return l.beyond(new, added, l.copiedIn(new), append([]Text{old}, others...))
}

// WrittenAgain reports whether new has one of the traces beyond old.
func (l Landmarks) WrittenAgain(traces Traces, old, new Text) bool {
	wanted := map[Mark]bool{}
	for t := range traces {
		wanted[t.line] = true
	}
	return traces.Meet(l.beyond(new, wanted, nil, []Text{old}))
}

// beyond returns the traces of the wanted lines that a text has more often than any of the others.
func (l Landmarks) beyond(text Text, wanted, copied map[Mark]bool, others []Text) Traces {
	traces, counts := Traces{}, map[trace]int{}
	l.eachTrace(text, wanted, copied, func(t trace, isEnough bool) { traces[t], counts[t] = traces[t] || isEnough, counts[t]+1 })
	for _, other := range others {
		if len(traces) == 0 {
			break
		}
		left := maps.Clone(counts)
		l.eachTrace(other, wanted, nil, func(t trace, _ bool) {
			if left[t]--; left[t] == 0 {
				delete(traces, t)
			}
		})
	}
	return traces
}

func (l Landmarks) eachTrace(text Text, wanted, copied map[Mark]bool, visit func(t trace, isEnough bool)) {
	for i, line := range text {
		mark := bare(line)
		if !wanted[mark] {
			continue
		}
		above, aboveIsIndented := l.nearest(text, i, -1)
		if above != 0 {
			visit(trace{line: mark, above: above}, aboveIsIndented && !copied[above])
		}
		below, belowIsIndented := l.nearest(text, i, +1)
		if below != 0 {
			visit(trace{line: mark, below: below}, belowIsIndented && !copied[below])
		}
		if i == 0 || i+1 == len(text) {
			continue
		}
		switch before, after := bare(text[i-1]), bare(text[i+1]); {
		case before == above || after == below:
			visit(trace{line: mark, before: before, after: after}, before == above && !copied[above] || after == below && !copied[below])
		case above != 0 && below != 0:
			visit(trace{mark, above, below, before, after}, true)
		}
	}
}

// Meet reports whether two versions of one file have a line in common.
func (ts Traces) Meet(others Traces) bool {
	for t, isEnough := range ts {
		if otherIsEnough, found := others[t]; found && (isEnough || otherIsEnough) {
			return true
		}
	}
	return false
}

// Departure holds the lines that have left a file, whatever their indentation.
type Departure map[Mark]bool

// DepartureOf returns the lines that old has and new lacks.
func DepartureOf(old, new Text) Departure {
	head, tail := commonEnds(old, new)
	gone := Departure{}
	for _, line := range old[head : len(old)-tail] {
		gone[bare(line)] = true
	}
	for _, line := range new[head : len(new)-tail] {
		delete(gone, bare(line))
	}
	return gone
}

// Beside returns the traces whose landmark has left the file. In another file, each is enough to know its line by.
func (ts Traces) Beside(gone Departure) Traces {
	beside := Traces{}
	for t := range ts {
		if gone[t.above] || gone[t.below] {
			beside[t] = true
		}
	}
	return beside
}
