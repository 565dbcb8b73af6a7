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
		differ := diffmatchpatch.DiffMatchPatch{DiffTimeout: diffTimeout}
		i, j := 0, 0
		for _, piece := range differ.DiffMainRunes(a.names, b.names, false) {
			count := utf8.RuneCountInString(piece.Text)
			for k := 0; piece.Type == diffmatchpatch.DiffEqual && k < count; k++ {
				if !yield(a.positions[i+k], b.positions[j+k]) {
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
		yield(len(old), len(new))
	}
}

// named is some lines of a text, each as a rune. The diff library's own way of naming them costs more than the diff.
type named struct {
	names     []rune
	positions []int
}

// sharedLines names the lines that both texts have. As in git, the others are left out of the diff, whose time grows
// with the square of the lines that differ.
func sharedLines(old, new []string) (inOld, inNew named) {
	const firstSurrogate, surrogates = 0xd800, 0x800
	names := make(map[string]rune, len(old))
	for _, line := range old {
		names[line] = 0
	}
	next := rune(1)
	for i, line := range new {
		name, shared := names[line]
		if shared && name == 0 {
			name, names[line] = next, next
			next++
			if next == firstSurrogate {
				next += surrogates
			}
		}
		inNew.add(name, i, len(new))
	}
	for i, line := range old {
		inOld.add(names[line], i, len(old))
	}
	return inOld, inNew
}

// add passes over a line without a name. The text has so many lines in all.
func (n *named) add(name rune, position, lines int) {
	if n.names == nil {
		n.names, n.positions = make([]rune, 0, lines), make([]int, 0, lines)
	}
	if name != 0 {
		n.names, n.positions = append(n.names, name), append(n.positions, position)
	}
}
