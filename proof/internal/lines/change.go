package lines

import (
	"slices"
	"strings"
)

// Change is a line that an edit adds or removes. Only edits that have one in common can repeat each other.
type Change struct {
	Added bool
	Line  string
	// amongWords marks a bracket or a blank line in an edit that has words too. Most edits have those, so they are
	// matched only with an edit that has nothing else.
	amongWords bool
}

// HasWords reports whether the line holds a letter or a digit.
func (c Change) HasWords() bool { return hasWords(c.Line) }

func changes(removed, added []string, amongWords bool) []Change {
	var all []Change
	for i, line := range slices.Concat(removed, added) {
		all = append(all, Change{i >= len(removed), line, amongWords})
	}
	return all
}

// Distinctive returns the lines by which the edits from old to new can be known again among those of Superseded.
func Distinctive(old, new string) []Change {
	var all []Change
	before, after := split(old), split(new)
	for _, h := range hunks(before, after) {
		removed, added := before[h.start:h.end], after[h.from:h.to]
		if words := changes(worded(removed), worded(added), false); len(words) > 0 {
			all = append(append(all, words...), changes(subtract(removed, worded(removed)), subtract(added, worded(added)), true)...)
		} else {
			all = append(all, changes(removed, added, false)...)
		}
	}
	return all
}

// Superseded returns the lines of the edits from old to new, except for the edits that final plainly still has: with
// the same lines around them, which new has nowhere else and old has nowhere.
func Superseded(old, new, final string) []Change {
	const around, edge = 2, "\x00\n"
	var all []Change
	before, after := split(old), split(new)
	framed, old, new, final := slices.Concat([]string{edge}, after, []string{edge}), edge+old+edge, edge+new+edge, edge+final+edge
	for _, h := range hunks(before, after) {
		passage := strings.Join(framed[max(0, h.from+1-around):min(len(framed), h.to+1+around)], "")
		if strings.Contains(final, passage) && strings.Count(new, passage) == 1 && !strings.Contains(old, passage) {
			continue
		}
		removed, added := before[h.start:h.end], after[h.from:h.to]
		if all = append(all, changes(removed, added, false)...); len(worded(removed))+len(worded(added)) == 0 {
			all = append(all, changes(removed, added, true)...)
		}
	}
	return all
}
