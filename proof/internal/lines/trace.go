package lines

import (
	"maps"
	"slices"
)

// Edits are compared by their places in one file. That fails among lines that were indented, which a diff shows as one large
// edit, or that have moved to another file. An edit among those is known again by the landmarks near it.

// A trace is a written or deleted line, with the nearest landmark on one side of it.
type trace struct {
	line, landmark Mark
	// lies leads from the landmark to the line.
	lies    direction
	deleted bool
}

// sighting is how a version has a trace. By itself a trace says too little, since a new function may end with the same line
// as the one before it.
type sighting struct {
	// once says that the version has the landmark only once, and indented that its white space is not the reference's.
	once, indented bool
	// adjoins says that the line comes before the one that adjoins the landmark in the reference.
	adjoins bool
	// way stands for the lines that lead from the landmark to the line. It is zero for a line that may only have moved there.
	way Mark
}

// confirms reports whether the sighting shows the same edit as another: at the very same place, or among indented lines.
func (s sighting) confirms(other sighting) bool {
	return s.once && (s.adjoins && other.adjoins || s.way != 0 && s.way == other.way || s.indented)
}

// Traces holds those of some edits.
type Traces map[trace]sighting

// Traces returns those of the edits from old to new, unless one of some other versions has them too.
func (l Landmarks) Traces(old, new Text, others ...Text) Traces {
	edited := hunks(old, new)
	var written, removed []Mark
	for _, h := range edited {
		written, removed = appendBare(written, worded(new[h.from:h.to])), appendBare(removed, old[h.start:h.end])
	}
	gained := setOf(subtract(written, removed))
	s := l.scopeOf(new, setOf(written), vicinity(old, new, edited))
	s.gained = gained
	return s.beyond(append([]Text{old}, others...))
}

// Meet reports whether two versions of one file have an edit in common.
func (ts Traces) Meet(others Traces) bool {
	for t, ours := range ts {
		if theirs, found := others[t]; found && (ours.confirms(theirs) || theirs.confirms(ours)) {
			return true
		}
	}
	return false
}

// Beside returns the traces of lines that are written beside one of the landmarks.
func (ts Traces) Beside(landmarks Set) Traces {
	beside := maps.Clone(ts)
	maps.DeleteFunc(beside, func(t trace, _ sighting) bool { return t.deleted || !landmarks.has(t.landmark) })
	return beside
}

// Arrived reports whether another file gains one of the traces, more often than the reference's lines would bring it.
func (l Landmarks) Arrived(traces Traces, old, new Text) bool {
	var written, near []Mark
	for t := range traces {
		written, near = append(written, t.line), append(near, t.landmark)
	}
	for t := range l.scopeOf(new, setOf(written), setOf(near)).beyond([]Text{slices.Concat(old, l.reference)}) {
		if _, found := traces[t]; found {
			return true
		}
	}
	return false
}
