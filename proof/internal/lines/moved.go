package lines

import "slices"

// A diff shows a moved block as a deletion and an insertion. A line that is written inside the block is then seen at
// the block's new place, and the same line in a version without the move at its old one.

// span is the lines of the reference at which an edit may be seen.
type span struct{ earliest, end int }

func (e Edit) span() span { return span{e.earliest, e.end} }

func (s span) meets(other span) bool { return s.earliest <= other.end && other.earliest <= s.end }

// noteMoves sets moved and movedFrom in the edits of one version. Only a line that the reference has once shows a move.
func noteMoves(edits []Edit, reference Text) {
	removedAt := map[string]span{}
	for _, e := range edits {
		for _, number := range e.removed {
			removedAt[reference[number]] = e.span()
		}
	}
	var counts map[string]int
	for i := range edits {
		e := &edits[i]
		for _, line := range e.added {
			if _, isMoved := removedAt[line]; isMoved {
				e.moved = append(e.moved, line)
			}
		}
		if len(e.moved) == 0 || len(e.moved) == len(e.added) {
			continue
		}
		if counts == nil {
			counts = countEach(reference)
		}
		for _, line := range e.moved {
			if from := removedAt[line]; counts[line] == 1 && !slices.Contains(e.movedFrom, from) {
				e.movedFrom = append(e.movedFrom, from)
			}
		}
	}
}

// writesAlikeInMoved reports whether two edits write the same words in one block, which at least one of them moves.
func (e Edit) writesAlikeInMoved(other Edit) bool {
	if len(e.movedFrom)+len(other.movedFrom) == 0 {
		return false
	}
	theirs := append([]span{other.span()}, other.movedFrom...)
	meet := slices.ContainsFunc(append([]span{e.span()}, e.movedFrom...), func(s span) bool { return slices.ContainsFunc(theirs, s.meets) })
	return meet && len(common(worded(subtract(e.added, e.moved)), subtract(other.added, other.moved))) > 0
}
