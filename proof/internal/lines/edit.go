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

// Equal reports whether two edits that Edits returned are the same.
func (e Edit) Equal(other Edit) bool {
	return e.start == other.start && e.end == other.end && slices.Equal(e.added, other.added)
}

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

// Change is a line that an edit adds or removes.
type Change struct {
	Added bool
	Line  string
}

func changes(removed, added []string) []Change {
	var all []Change
	for i, line := range slices.Concat(removed, added) {
		all = append(all, Change{i >= len(removed), line})
	}
	return all
}

// Distinctive returns the lines by which the edits from old to new can be known again: of each edit those with words, or
// all if it has none.
func Distinctive(old, new string) []Change {
	var all []Change
	before, after := split(old), split(new)
	for _, h := range hunks(before, after) {
		distinctive := changes(worded(before[h.start:h.end]), worded(after[h.from:h.to]))
		if len(distinctive) == 0 {
			distinctive = changes(before[h.start:h.end], after[h.from:h.to])
		}
		all = append(all, distinctive...)
	}
	return all
}

// Superseded returns the lines of the edits from old to new, except for the edits that final plainly still has: with
// the same lines around them, which new has nowhere else.
func Superseded(old, new, final string) []Change {
	const around, edge = 2, "\x00\n"
	var all []Change
	before, after := split(old), split(new)
	framed, new, final := slices.Concat([]string{edge}, after, []string{edge}), edge+new+edge, edge+final+edge
	for _, h := range hunks(before, after) {
		passage := strings.Join(framed[max(0, h.from+1-around):min(len(framed), h.to+1+around)], "")
		if !strings.Contains(final, passage) || strings.Count(new, passage) > 1 {
			all = append(all, changes(before[h.start:h.end], after[h.from:h.to])...)
		}
	}
	return all
}
