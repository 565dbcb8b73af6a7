package lines

import (
	"cmp"
	"hash/maphash"
	"maps"
	"slices"
)

// scope limits the traces of a version to some written lines, and to the landmarks among some lines near them.
type scope struct {
	Landmarks
	version       Text
	written, near Set
	// gained holds the written lines of which the version has more than it had before. Only [Traces.Meet] has a use for it.
	gained Set
	// copies counts how often the version has each landmark, by its position in the reference.
	copies []int
}

func (l Landmarks) scopeOf(version Text, written, near Set) scope {
	s := scope{Landmarks: l, version: version, written: written, near: near.where(l.has), copies: make([]int, len(l.reference))}
	for _, line := range version {
		if mark := bare(line); l.has(mark) {
			s.copies[l.positions[mark]]++
		}
	}
	return s
}

// survives reports whether a line is a landmark that the version has. Only those count in the texts that it is compared with.
// Otherwise the lines beside a rewritten one would get new traces, and pass for written.
func (s scope) survives(mark Mark) bool { return s.has(mark) && s.copies[s.positions[mark]] > 0 }

// beyond returns the traces that the version has more often than any of the others.
func (s scope) beyond(others []Text) Traces {
	traces, counts := Traces{}, map[trace]int{}
	s.eachTrace(s.version, func(t trace, seen sighting) {
		seen.once, seen.adjoins = s.copies[s.positions[t.landmark]] == 1, seen.adjoins || traces[t].adjoins
		seen.way = cmp.Or(traces[t].way, seen.way)
		traces[t] = seen
		counts[t]++
	})
	for _, other := range others {
		if len(traces) == 0 {
			break
		}
		left := maps.Clone(counts)
		s.eachTrace(other, func(t trace, _ sighting) {
			if left[t]--; left[t] == 0 {
				delete(traces, t)
			}
		})
	}
	return traces
}

func (s scope) eachTrace(text Text, visit func(trace, sighting)) {
	for at, line := range text {
		landmark := bare(line)
		if !s.near.has(landmark) {
			continue
		}
		position := s.positions[landmark]
		indented := line != s.reference[position]
		for _, d := range [...]direction{up, down} {
			was, is := outward(s.reference, position, d), outward(text, at, d)
			if gone, found := s.deletedFrom(was, is); found {
				visit(trace{gone, landmark, d, true}, sighting{indented: indented})
			}
			s.eachWritten(was, is, func(written Mark, seen sighting) {
				seen.indented = indented
				visit(trace{written, landmark, d, false}, seen)
			})
		}
	}
}

// eachWritten takes the lines on one side of a landmark, in the reference and in a text. It goes up to the next landmark.
func (s scope) eachWritten(was, is []string, visit func(line Mark, seen sighting)) {
	adjoins, way := true, Mark(0)
	for _, line := range is {
		mark := bare(line)
		adjoins = adjoins && (len(was) == 0 || mark != bare(was[0]))
		way = Mark(maphash.Comparable(markSeed, [...]Mark{way, mark}))
		if s.gained.has(mark) {
			visit(mark, sighting{adjoins: adjoins, way: way})
		} else if s.written.has(mark) {
			visit(mark, sighting{adjoins: adjoins})
		}
		if s.survives(mark) {
			return
		}
	}
}

// deletedFrom takes the same lines, and returns the next landmark if it is gone with no other words in its place.
func (s scope) deletedFrom(was, is []string) (gone Mark, found bool) {
	at := slices.IndexFunc(was, func(line string) bool { return s.has(bare(line)) })
	if at < 0 || s.survives(bare(was[at])) {
		return 0, false
	}
	between, beyond, now := appendBare(nil, worded(was[:at])), appendBare(nil, was[at+1:]), appendBare(nil, worded(is))
	kept, _ := commonEnds(between, now)
	return bare(was[at]), kept == len(between) && (kept == len(now) || slices.Contains(beyond, now[kept]))
}
