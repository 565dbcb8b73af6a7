package lines

import (
	"hash/maphash"
	"slices"
	"strings"
)

// Landmarks holds the lines of a reference version that have words and stand in it once, whatever their indentation.
type Landmarks struct {
	reference Text
	// positions holds where each line is, by its bare mark, or repeated.
	positions map[Mark]int
}

// bare marks a line without the white space around it.
func bare(line string) Mark { return Mark(maphash.String(markSeed, strings.TrimSpace(line))) }

// LandmarksOf returns those of a reference version.
func LandmarksOf(reference Text) Landmarks {
	positions := make(map[Mark]int, len(reference))
	for i, line := range reference {
		mark := bare(line)
		if _, seen := positions[mark]; seen || !hasWords(line) {
			i = repeated
		}
		positions[mark] = i
	}
	return Landmarks{reference, positions}
}

func (l Landmarks) has(mark Mark) bool {
	position, found := l.positions[mark]
	return found && position != repeated
}

// reach is how many lines away a landmark may be.
const reach = 8

// nearest returns the next landmark from a line on, in one direction, or zero if there is none within reach.
func (l Landmarks) nearest(text Text, from, step int) (landmark Mark, isIndented bool) {
	for i := from + step; i >= max(0, from-reach) && i < min(len(text), from+reach+1); i += step {
		if mark := bare(text[i]); l.has(mark) {
			return mark, text[i] != l.reference[l.positions[mark]]
		}
	}
	return 0, false
}

// copiedIn returns the landmarks that a text has more than once.
func (l Landmarks) copiedIn(text Text) map[Mark]bool {
	seen, copied := make([]bool, len(l.reference)), map[Mark]bool{}
	for _, line := range text {
		if mark := bare(line); l.has(mark) {
			if seen[l.positions[mark]] {
				copied[mark] = true
			}
			seen[l.positions[mark]] = true
		}
	}
	return copied
}

// Vicinity holds the sorted bare marks of the lines that some edits change, and of those within reach of them.
type Vicinity []Mark

func vicinityOf(old, new Text, edited []hunk) (marks Vicinity) {
	for _, h := range edited {
		for _, line := range slices.Concat(old[h.start:h.end], new[max(0, h.from-reach):min(len(new), h.to+reach)]) {
			marks = append(marks, bare(line))
		}
	}
	slices.Sort(marks)
	return slices.Clone(slices.Compact(marks))
}

// InBoth reports whether a landmark is in both vicinities. Otherwise their edits have no trace in common.
func (l Landmarks) InBoth(a, b Vicinity) bool {
	return slices.ContainsFunc(a, func(mark Mark) bool {
		_, found := slices.BinarySearch(b, mark)
		return found && l.has(mark)
	})
}
