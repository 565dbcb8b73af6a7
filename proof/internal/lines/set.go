package lines

import (
	"hash/maphash"
	"slices"
	"strings"
)

// Set holds lines without their indentation and their line ends, as sorted marks.
type Set []Mark

// bare marks a line as a Set holds it.
func bare(line string) Mark { return Mark(maphash.String(markSeed, strings.TrimSpace(line))) }

func setOf(marks []Mark) Set {
	slices.Sort(marks)
	return slices.Clone(slices.Compact(marks))
}

func appendBare(marks []Mark, lines []string) []Mark {
	for _, line := range lines {
		marks = append(marks, bare(line))
	}
	return marks
}

func (s Set) has(mark Mark) bool {
	_, found := slices.BinarySearch(s, mark)
	return found
}

func (s Set) where(keeps func(Mark) bool) (kept Set) {
	for _, mark := range s {
		if keeps(mark) {
			kept = append(kept, mark)
		}
	}
	return kept
}

// Shared returns the lines that the other set has too.
func (s Set) Shared(other Set) Set {
	if len(other) < len(s) {
		return other.where(s.has)
	}
	return s.where(other.has)
}

// Overlaps reports whether the sets share at least half of the smaller one, which is not empty.
func (s Set) Overlaps(other Set) bool {
	shared := len(s.Shared(other))
	return shared > 0 && 2*shared >= min(len(s), len(other))
}

// OnlyIn returns the lines that one version has, and the other lacks, in the part where they differ.
func OnlyIn(one, other Text) Set {
	head, tail := commonEnds(one, other)
	inOther := setOf(appendBare(nil, other[head:len(other)-tail]))
	return setOf(appendBare(nil, one[head:len(one)-tail])).where(func(mark Mark) bool { return !inOther.has(mark) })
}

// vicinity returns the lines that some edits change, and those within reach of them.
func vicinity(old, new Text, edited []hunk) Set {
	var marks []Mark
	for _, h := range edited {
		marks = appendBare(appendBare(marks, old[h.start:h.end]), new[max(0, h.from-reach):min(len(new), h.to+reach)])
	}
	return setOf(marks)
}
