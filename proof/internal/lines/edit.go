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
	// earliest is where the edit could start just as well, if it inserts or deletes among equal lines.
	earliest  int
	reference []string
	// removed holds the numbers of the reference's lines that the version lacks, and added the lines that it has instead.
	removed []int
	added   []string
	// inferred says that the lines stand elsewhere, and may have moved from this place. That is a guess.
	inferred bool
	// alsoOut and alsoIn hold further lines that are taken out and put in at the place, such as those of an earlier
	// edit. They serve only to tell a deletion from a rewrite.
	alsoOut, alsoIn []string
}

// Edits returns where a version differs from the reference, base.
func Edits(base, side Text) []Edit {
	var edits []Edit
	all := hunks(base, side)
	for _, h := range all {
		e := Edit{start: h.start, end: h.end, earliest: h.earliest(base, side), reference: base, added: cloned(side[h.from:h.to])}
		for line := h.start; line < h.end; line++ {
			e.removed = append(e.removed, line)
		}
		edits = append(edits, e)
		if written := hiddenBy(h, base, side); len(written) > 0 {
			edits = append(edits, insertion(base, h.start, h.start, written))
		}
	}
	return append(edits, writtenInMoved(base, side, all)...)
}

// cloned copies lines, so that the rest of their version need not stay in memory.
func cloned(lines []string) (copies []string) {
	for _, line := range lines {
		copies = append(copies, strings.Clone(line))
	}
	return copies
}

// SizeOf returns about how many bytes the edits take, without their reference.
func SizeOf(edits []Edit) (size int) {
	const perLine = 16
	for _, e := range edits {
		size += perLine * (len(e.removed) + len(e.added))
		for _, line := range e.added {
			size += len(line)
		}
	}
	return size
}

// Between returns the edits that a version makes beyond those of an earlier version.
func Between(before, after []Edit) []Edit {
	made := without(after, before)
	for _, gone := range without(before, after) {
		noteBeside(made, gone, gone.added, gone.removedLines())
	}
	return made
}

// without returns what is left of the edits when every line that the others also add or remove is taken out.
// A guess takes nothing out of what a diff shows.
func without(edits, others []Edit) []Edit {
	var rest []Edit
	for _, e := range edits {
		for i := range others {
			if other := &others[i]; e.meets(other) && (e.inferred || !other.inferred) {
				e.added, e.removed = subtract(e.added, other.added), subtract(e.removed, other.removed)
			}
		}
		if len(e.added)+len(e.removed) > 0 {
			rest = append(rest, e)
		}
	}
	return rest
}

// Within returns what is left of the edits when only the lines that the others also add or remove are kept.
func Within(edits, others []Edit) []Edit {
	rest := without(edits, others)
	kept := without(edits, rest)
	for _, r := range rest {
		noteBeside(kept, r, r.removedLines(), r.added)
	}
	return kept
}

// noteBeside records further lines that are taken out and put in at a place, in the edits that meet it.
func noteBeside(edits []Edit, place Edit, out, in []string) {
	for i := range edits {
		if e := &edits[i]; e.meets(&place) {
			e.alsoOut, e.alsoIn = append(e.alsoOut, out...), append(e.alsoIn, in...)
		}
	}
}

// Unshared returns what is left of two lists, in order, when each item of one takes out an equal one of the other.
func Unshared[T comparable](a, b []T) (aOnly, bOnly []T) {
	head, tail := commonEnds(a, b)
	a, b = a[head:len(a)-tail], b[head:len(b)-tail]
	if len(a) == 0 || len(b) == 0 {
		return a, b
	}
	return subtract(a, b), subtract(b, a)
}

// subtract takes out one of the items for each of the others.
func subtract[T comparable](items, others []T) []T {
	head, _ := commonEnds(items, others) // Two versions mostly make the very same edit.
	if items, others = items[head:], others[head:]; len(items) == 0 {
		return nil
	}
	counts := make(map[T]int, len(others))
	for _, other := range others {
		counts[other]++
	}
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool {
		counts[item]--
		return counts[item] >= 0
	})
}

func (e *Edit) meets(other *Edit) bool { return e.start <= other.end && other.start <= e.end }

// Equal reports whether two edits that Edits returned are the same.
func (e Edit) Equal(other Edit) bool {
	return e.start == other.start && e.end == other.end && slices.Equal(e.added, other.added)
}

// mayMeet reports whether the edits overlap or adjoin, wherever among equal lines they are seen.
func (e *Edit) mayMeet(other *Edit) bool { return e.earliest <= other.end && other.earliest <= e.end }

func (e Edit) removedLines() []string {
	lines := make([]string, len(e.removed))
	for i, number := range e.removed {
		lines[i] = e.reference[number]
	}
	return lines
}

func hasWords(line string) bool {
	return strings.ContainsFunc(line, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

// worded returns the lines that hold a letter or a digit.
func worded(lines []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !hasWords(line) })
}

func common(a, b []string) []string { return subtract(a, subtract(a, b)) }
