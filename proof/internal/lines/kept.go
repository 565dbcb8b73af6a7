package lines

import (
	"iter"
	"slices"
)

// isKept reports whether final has an edit with the same lines around it, at a place that looks like no other.
// Otherwise the edit may have moved from one such place to the next.
func (h hunk) isKept(old, new, final *searchedText) bool {
	for around := 2; around <= reach; around *= 2 {
		before, after := surround(old.Text, h.start, h.end, around), surround(new.Text, h.from, h.to, around)
		if after.countIn(final) == 0 {
			break
		}
		isUnique := after.countIn(new) == 1 && after.countIn(old) == 0 && before.countIn(old) == 1
		// final may have a new place like it, unless that is the start or the end of the text.
		if isUnique && (before.atStart || before.atEnd || before.countIn(final) == 0) {
			return true
		}
	}
	return false
}

// surroundings are an edit's lines with those around it. The start and the end of a text count as lines too.
type surroundings struct {
	lines          []string
	atStart, atEnd bool
}

func surround(text Text, from, to, around int) surroundings {
	return surroundings{text[max(0, from-around):min(len(text), to+around)], from < around, to+around > len(text)}
}

// countIn counts the places at which a text has them, up to two.
func (s surroundings) countIn(text *searchedText) (count int) {
	first, last := 0, len(text.Text)-len(s.lines)
	if s.atEnd {
		first = max(0, last)
	}
	if s.atStart {
		last = min(0, last)
	}
	for i := range text.starts(s.lines) {
		if first <= i && i <= last && slices.Equal(text.Text[i:i+len(s.lines)], s.lines) {
			count++
		}
		if count == 2 {
			break
		}
	}
	return count
}

// searchedText is a text that gets an index once it has often been searched. With thousands of edits, a pass for each
// would take seconds.
type searchedText struct {
	Text
	passes    int
	positions map[string][]int
}

// starts yields the positions at which the text may have some lines, each once. Some may be out of range.
func (t *searchedText) starts(lines []string) iter.Seq[int] {
	const fewPasses = 32
	if t.passes++; t.passes <= fewPasses || len(lines) == 0 {
		return func(yield func(int) bool) {
			for i := range len(t.Text) + 1 {
				if !yield(i) {
					return
				}
			}
		}
	}
	if t.positions == nil {
		t.positions = make(map[string][]int, len(t.Text))
		for i, line := range t.Text {
			t.positions[line] = append(t.positions[line], i)
		}
	}
	rarest := 0
	for i, line := range lines {
		if len(t.positions[line]) < len(t.positions[lines[rarest]]) {
			rarest = i
		}
	}
	return func(yield func(int) bool) {
		for _, position := range t.positions[lines[rarest]] {
			if !yield(position - rarest) {
				return
			}
		}
	}
}
