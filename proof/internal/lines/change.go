package lines

import (
	"hash/maphash"
	"slices"
)

// Change is a line that an edit adds or removes. Only edits that have one in common can repeat each other.
type Change struct {
	Added bool
	Line  string
	// amongWords marks a bracket or a blank line in an edit that has words too. Most edits have those, so they are
	// matched only with an edit that has nothing else.
	amongWords bool
}

// Mark stands for a Change, whose line would keep its whole text in memory. Different changes may have the same.
type Mark uint64

var markSeed = maphash.MakeSeed()

// Mark returns the change's mark.
func (c Change) Mark() Mark { return Mark(maphash.Comparable(markSeed, c)) }

// HasWords reports whether the line holds a letter or a digit.
func (c Change) HasWords() bool { return hasWords(c.Line) }

func changes(removed, added []string, amongWords bool) []Change {
	var all []Change
	for i, line := range slices.Concat(removed, added) {
		all = append(all, Change{i >= len(removed), line, amongWords})
	}
	return all
}

// Distinctive marks the lines by which the edits from old to new can be known again among those of Superseded.
func Distinctive(old, new Text) []Mark {
	var all []Change
	for _, h := range hunks(old, new) {
		removed, added := old[h.start:h.end], new[h.from:h.to]
		if words := changes(worded(removed), worded(added), false); len(words) > 0 {
			all = append(append(all, words...), changes(subtract(removed, worded(removed)), subtract(added, worded(added)), true)...)
		} else {
			all = append(all, changes(removed, added, false)...)
		}
	}
	marks := make([]Mark, len(all))
	for i, change := range all {
		marks[i] = change.Mark()
	}
	return marks
}

// Superseded returns the lines of the edits from old to new, except for the edits that final plainly still has: with
// the same lines around them, which new has nowhere else and old has nowhere.
func Superseded(old, new, final Text) []Change {
	var all []Change
	for _, h := range hunks(old, new) {
		if s := surround(new, h.from, h.to); s.countIn(final) > 0 && s.countIn(new) == 1 && s.countIn(old) == 0 {
			continue
		}
		removed, added := old[h.start:h.end], new[h.from:h.to]
		all = append(all, changes(removed, added, false)...)
		if !slices.ContainsFunc(removed, hasWords) && !slices.ContainsFunc(added, hasWords) {
			all = append(all, changes(removed, added, true)...)
		}
	}
	return all
}

// surroundings are an edit's lines with those around it. The start and the end of a text count as lines too.
type surroundings struct {
	lines          []string
	atStart, atEnd bool
}

func surround(text Text, from, to int) surroundings {
	const around = 2
	return surroundings{text[max(0, from-around):min(len(text), to+around)], from < around, to+around > len(text)}
}

// countIn counts the places at which a text has them, up to two.
func (s surroundings) countIn(text Text) (count int) {
	first, last := 0, len(text)-len(s.lines)
	if s.atEnd {
		first = max(0, last)
	}
	if s.atStart {
		last = min(0, last)
	}
	for i := first; i <= last && count < 2; i++ {
		if slices.Equal(text[i:i+len(s.lines)], s.lines) {
			count++
		}
	}
	return count
}
