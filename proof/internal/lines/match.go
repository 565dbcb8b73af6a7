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
	// diffTimeout ends the search for a short diff. A longer one is still right, and at worst conflicts.
	diffTimeout = 2 * time.Second
)

// matches yields the positions of the lines that stay from old to new, in order, and last the lengths of both.
func matches(old, new []string) iter.Seq2[int, int] {
	return func(yield func(inOld, inNew int) bool) {
		a, b := name(old, new)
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

func (n *named) add(name rune, position int) {
	n.names, n.positions = append(n.names, name), append(n.positions, position)
}

// fewLines are all compared. Among more, those that only one text has are left out, since the time of a diff grows with
// the square of the lines that differ. Without them, the library picks git's diff a little less often among equally short ones.
const fewLines = 200

func name(old, new []string) (inOld, inNew named) {
	const firstSurrogate, surrogates = 0xd800, 0x800
	names, last := make(map[string]rune, len(old)), rune(0)
	nameOf := func(line string) rune {
		if names[line] == 0 {
			last++
			if last == firstSurrogate {
				last += surrogates
			}
			names[line] = last
		}
		return names[line]
	}
	for _, line := range old {
		names[line] = 0
	}
	all := len(old)+len(new) <= fewLines
	inNew = named{make([]rune, 0, len(new)), make([]int, 0, len(new))}
	for i, line := range new {
		if _, shared := names[line]; shared || all {
			inNew.add(nameOf(line), i)
		}
	}
	inOld = named{make([]rune, 0, len(old)), make([]int, 0, len(old))}
	for i, line := range old {
		if names[line] != 0 || all {
			inOld.add(nameOf(line), i)
		}
	}
	return inOld, inNew
}
