package lines

import (
	"hash/maphash"
	"slices"
	"strings"

	"guard.example/guard/proof/internal/list"
)

// change is a line that an edit adds or removes, without its indentation. Only edits that have one in common can
// repeat each other.
type change struct {
	added bool
	line  string
	// amongWords marks a bracket or a blank line in an edit that has words too. Most edits have those, so they are
	// matched only with an edit that has nothing else.
	amongWords bool
}

// Mark stands for the adding or removing of a line, which itself would keep its whole text in memory.
// Different changes may have the same.
type Mark uint64

var markSeed = maphash.MakeSeed()

func (c change) mark() Mark { return Mark(maphash.Comparable(markSeed, c)) }

func changes(removed, added []string, amongWords bool) []change {
	var all []change
	for i, line := range slices.Concat(removed, added) {
		all = append(all, change{i >= len(removed), strings.TrimSpace(line), amongWords})
	}
	return all
}

func marks(changes []change) []Mark {
	all := make([]Mark, len(changes))
	for i, c := range changes {
		all[i] = c.mark()
	}
	return all
}

// Distinctive marks the lines by which the edits from old to new can be known again among those of Superseded.
func Distinctive(old, new Text) MarkedEdits {
	var all []change
	edited := hunks(old, new)
	for _, h := range edited {
		removed, added := old[h.start:h.end], new[h.from:h.to]
		if words := changes(worded(removed), worded(added), false); len(words) > 0 {
			all = append(append(all, words...), changes(subtract(removed, worded(removed)), subtract(added, worded(added)), true)...)
		} else {
			all = append(all, changes(removed, added, false)...)
		}
	}
	return MarkedEdits{Changed: marks(all), Vicinity: vicinity(old, new, edited)}
}

// MarkedEdits stands for some edits.
type MarkedEdits struct {
	// Changed marks the lines that they add or remove, and Undoing the removal of each added one that has words.
	Changed, Undoing []Mark
	// Vicinity holds the lines that they change, and those near them.
	Vicinity Set
}

// Superseded marks the edits from old to new, except for those that final plainly still has.
func Superseded(old, new, final Text) MarkedEdits {
	var changed, undoing []change
	inOld, inNew, inFinal := &searchedText{Text: old}, &searchedText{Text: new}, &searchedText{Text: final}
	edited := slices.DeleteFunc(hunks(old, new), func(h hunk) bool { return h.isKept(inOld, inNew, inFinal) })
	for _, h := range edited {
		removed, added := old[h.start:h.end], new[h.from:h.to]
		changed, undoing = append(changed, changes(removed, added, false)...), append(undoing, changes(worded(added), nil, false)...)
		if !slices.ContainsFunc(removed, hasWords) && !slices.ContainsFunc(added, hasWords) {
			changed = append(changed, changes(removed, added, true)...)
		}
	}
	return MarkedEdits{list.Distinct(marks(changed)), list.Distinct(marks(undoing)), vicinity(old, new, edited)}
}

// MarksOf marks the lines by which [Distinctive] knows some edits again.
func MarksOf(edits []Edit) map[Mark]bool {
	all := map[Mark]bool{}
	for _, e := range edits {
		changed := changes(e.removedLines(), e.added, false)
		if !slices.ContainsFunc(e.added, hasWords) {
			changed = append(changed, changes(e.removedLines(), e.added, true)...)
		}
		for _, c := range changed {
			all[c.mark()] = true
		}
	}
	return all
}
