package lines

import (
	"slices"
	"strings"
	"unicode"
)

// Edit is one place at which a version of a text differs from a reference version. Edits against the same reference
// can be compared by their places, whatever else the versions hold.
type Edit struct {
	// start and end bound the place, in lines of the reference.
	start, end int
	// removed holds the numbers of the reference's lines that the version lacks, and added the lines that it has instead.
	removed []int
	added   []string
}

// Edits returns where the text differs from the reference.
func Edits(reference, text string) []Edit {
	var edits []Edit
	side := split(text)
	for _, h := range hunks(split(reference), side) {
		e := Edit{start: h.start, end: h.end, added: side[h.from:h.to]}
		for line := h.start; line < h.end; line++ {
			e.removed = append(e.removed, line)
		}
		edits = append(edits, e)
	}
	return edits
}

// Without returns what is left of the edits when every line that the others also add or remove is taken out.
func Without(edits, others []Edit) []Edit {
	var rest []Edit
	for _, e := range edits {
		for _, other := range others {
			if e.meets(other) {
				e.added, e.removed = subtract(e.added, other.added), subtract(e.removed, other.removed)
			}
		}
		if len(e.added)+len(e.removed) > 0 {
			rest = append(rest, e)
		}
	}
	return rest
}

// subtract takes out one of the items for each of the others.
func subtract[T comparable](items, others []T) []T {
	counts := make(map[T]int, len(others))
	for _, other := range others {
		counts[other]++
	}
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool {
		counts[item]--
		return counts[item] >= 0
	})
}

func (e Edit) meets(other Edit) bool { return e.start <= other.end && other.start <= e.end }

// MeetsAny reports whether one of the others overlaps or adjoins the edit's place.
func (e Edit) MeetsAny(others []Edit) bool { return slices.ContainsFunc(others, e.meets) }

// RepeatedBy reports whether the other edit makes some of this one. Writing other words in the same place is no
// repeat, although it removes the same lines and may add the same brackets and blank lines.
func (e Edit) RepeatedBy(other Edit) bool {
	if !e.meets(other) {
		return false
	}
	if ours, theirs := worded(e.added), worded(other.added); len(ours)+len(theirs) > 0 {
		return intersect(ours, theirs)
	}
	return intersect(e.added, other.added) || intersect(e.removed, other.removed)
}

// worded returns the lines that hold a letter or a digit.
func worded(lines []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		return !strings.ContainsFunc(line, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
	})
}

func intersect[T comparable](a, b []T) bool { return len(subtract(a, b)) < len(a) }

// Changed returns the lines that turning old into new adds or removes, each after a + or a -.
func Changed(old, new string) []string {
	var changed []string
	before, after := split(old), split(new)
	for _, h := range hunks(before, after) {
		for _, line := range before[h.start:h.end] {
			changed = append(changed, "-"+line)
		}
		for _, line := range after[h.from:h.to] {
			changed = append(changed, "+"+line)
		}
	}
	return changed
}
