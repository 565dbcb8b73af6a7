package lines

import (
	"iter"
	"time"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

const (
	// mostLines stays under the number of runes, by which lines are named.
	mostLines = 1_000_000
	// diffTimeout ends the search for a short diff. The library then takes what is left for one replacement.
	diffTimeout = 2 * time.Second
)

// matches yields the positions of the lines that stay from old to new, in order, and last the lengths of both.
func matches(old, new []string) iter.Seq2[int, int] {
	return func(yield func(inOld, inNew int) bool) {
		a, b := sharedLines(old, new)
		deadline := time.Now().Add(diffTimeout)
		stays := shortestDiff(a, b, deadline)
		if fixed := anchors(a, b); len(fixed) > 0 {
			stays = anchoredDiff(old, new, fixed, deadline)
		}
		for inOld, inNew := range stays {
			if !yield(inOld, inNew) {
				return
			}
		}
		yield(len(old), len(new))
	}
}

// anchoredDiff yields the positions of the anchors, and of the lines that stay between them.
func anchoredDiff(old, new []string, anchors []anchor, deadline time.Time) iter.Seq2[int, int] {
	return func(yield func(inOld, inNew int) bool) {
		var start anchor
		between := func(end anchor) bool {
			a, b := sharedLines(old[start.inOld:end.inOld], new[start.inNew:end.inNew])
			for inOld, inNew := range shortestDiff(a, b, deadline) {
				if !yield(start.inOld+inOld, start.inNew+inNew) {
					return false
				}
			}
			return true
		}
		for _, next := range anchors {
			if !between(next) || !yield(next.inOld, next.inNew) {
				return
			}
			start = anchor{next.inOld + 1, next.inNew + 1}
		}
		between(anchor{len(old), len(new)})
	}
}

// shortestDiff yields the positions of the lines that stay, as many as possible.
func shortestDiff(a, b named, deadline time.Time) iter.Seq2[int, int] {
	return func(yield func(inOld, inNew int) bool) {
		differ := diffmatchpatch.DiffMatchPatch{DiffTimeout: max(time.Until(deadline), 1)} // Zero would mean no limit.
		i, j := 0, 0
		for _, piece := range differ.DiffMainRunes(a.names, b.names, false) {
			count := utf8.RuneCountInString(piece.Text)
			for k := 0; piece.Type == diffmatchpatch.DiffEqual && k < count; k++ {
				if !yield(int(a.positions[i+k]), int(b.positions[j+k])) {
					return
				}
			}
			if piece.Type != diffmatchpatch.DiffInsert {
				i += count
			}
			if piece.Type != diffmatchpatch.DiffDelete {
				j += count
			}
		}
	}
}

// named is some lines of a text, each as a rune. The diff library's own way of naming them costs more than the diff.
type named struct {
	names     []rune
	positions []int32
}

// sharedLines names the lines that both texts have. As in git, the others are left out of the diff, whose time grows
// with the square of the lines that differ.
func sharedLines(old, new []string) (inOld, inNew named) {
	// A line goes by the first position that it has in old.
	first, oldFirsts := make(map[string]int32, len(old)), make([]int32, len(old))
	for i, line := range old {
		position, seen := first[line]
		if !seen {
			position, first[line] = int32(i), int32(i)
		}
		oldFirsts[i] = position
	}
	inOld, inNew = newNamed(len(old)), newNamed(len(new))
	shared := make([]bool, len(old))
	for i, line := range new {
		if position, found := first[line]; found {
			shared[position] = true
			inNew.add(position, i)
		}
	}
	for i, position := range oldFirsts {
		if shared[position] {
			inOld.add(position, i)
		}
	}
	return inOld, inNew
}

func newNamed(most int) named { return named{make([]rune, 0, most), make([]int32, 0, most)} }

// add names a line by its number, passing over the runes that no string can hold.
func (n *named) add(number int32, position int) {
	const firstSurrogate, surrogates = 0xd800, 0x800
	if number >= firstSurrogate {
		number += surrogates
	}
	n.names, n.positions = append(n.names, number), append(n.positions, int32(position))
}
