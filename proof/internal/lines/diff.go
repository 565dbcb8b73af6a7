package lines

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// A hunk replaces base[start:end] with side[from:to].
type hunk struct {
	start, end int
	from, to   int
}

const (
	// mostLines stays under the number of runes, by which lines are named.
	mostLines = 1_000_000
	// diffTimeout ends the search for a short diff. A longer one is still right, and at worst conflicts.
	diffTimeout = 2 * time.Second
)

func split(text string) []string {
	return slices.AppendSeq(make([]string, 0, strings.Count(text, "\n")+1), strings.Lines(text))
}

// asRunes gives each distinct line a rune. The diff library's own way of doing that costs more than the diff.
func asRunes(lines []string, runes map[string]rune) []rune {
	const firstSurrogate, surrogates = 0xd800, 0x800
	named := make([]rune, len(lines))
	for i, line := range lines {
		if named[i] = runes[line]; named[i] == 0 {
			if named[i] = rune(len(runes) + 1); named[i] >= firstSurrogate {
				named[i] += surrogates
			}
			runes[line] = named[i]
		}
	}
	return named
}

// hunks returns the edits that turn base into side, in order and with at least one line between them.
func hunks(base, side []string) []hunk {
	head := 0
	for head < len(base) && head < len(side) && base[head] == side[head] {
		head++
	}
	tail := 0
	for head+tail < len(base) && head+tail < len(side) && base[len(base)-1-tail] == side[len(side)-1-tail] {
		tail++
	}
	old, new := base[head:len(base)-tail], side[head:len(side)-tail]
	whole := []hunk{{head, head + len(old), head, head + len(new)}}
	switch {
	case len(old)+len(new) == 0:
		return nil
	case len(old) == 0 || len(new) == 0 || len(old)+len(new) > mostLines:
		return slide(base, whole, side)
	}
	var found []hunk
	inBase, inSide := head, head
	differ, runes := diffmatchpatch.DiffMatchPatch{DiffTimeout: diffTimeout}, make(map[string]rune, len(new))
	for _, piece := range differ.DiffMainRunes(asRunes(old, runes), asRunes(new, runes), false) {
		h, count := hunk{start: inBase, from: inSide}, utf8.RuneCountInString(piece.Text)
		if piece.Type != diffmatchpatch.DiffInsert {
			inBase += count
		}
		if piece.Type != diffmatchpatch.DiffDelete {
			inSide += count
		}
		if h.end, h.to = inBase, inSide; piece.Type != diffmatchpatch.DiffEqual && count > 0 {
			found = join(found, h)
		}
	}
	if !turnsInto(base, found, side) {
		found = whole
	}
	return slide(base, found, side)
}

// join appends a hunk, or extends the last one if no line lies between them.
func join(hunks []hunk, h hunk) []hunk {
	if last := len(hunks) - 1; last >= 0 && hunks[last].end == h.start {
		hunks[last].end, hunks[last].to = h.end, h.to
		return hunks
	}
	return append(hunks, h)
}

// turnsInto checks the diff library's answer, because a verdict rests on it.
func turnsInto(base []string, hunks []hunk, side []string) bool {
	inBase, inSide := 0, 0
	for _, h := range hunks {
		if h.end > len(base) || h.to > len(side) || !slices.Equal(base[inBase:h.start], side[inSide:h.from]) {
			return false
		}
		inBase, inSide = h.end, h.to
	}
	return slices.Equal(base[inBase:], side[inSide:])
}

// slide moves each pure insertion or deletion as far down as equal lines allow, as git does,
// so that the same edit is seen in the same place on both sides of a merge.
func slide(base []string, hunks []hunk, side []string) []hunk {
	var slid []hunk
	for i, h := range hunks {
		limit := len(base)
		if i+1 < len(hunks) {
			limit = hunks[i+1].start
		}
		slid = join(slid, h)
		h := &slid[len(slid)-1]
		for h.end < limit && (h.start == h.end && side[h.from] == side[h.to] || h.from == h.to && base[h.start] == base[h.end]) {
			*h = hunk{h.start + 1, h.end + 1, h.from + 1, h.to + 1}
		}
	}
	return slid
}

// earliest returns the start that a hunk would have if it were moved as far up as equal lines allow.
func (h hunk) earliest(base, side []string) int {
	for h.start > 0 && h.from > 0 && (h.start == h.end && side[h.from-1] == side[h.to-1] || h.from == h.to && base[h.start-1] == base[h.end-1]) {
		h = hunk{h.start - 1, h.end - 1, h.from - 1, h.to - 1}
	}
	return h.start
}
