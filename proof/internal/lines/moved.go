package lines

import "slices"

// A diff shows a moved block as a deletion and an insertion. A line that is written inside the block is then seen at
// the block's new place, and the same line in a version without the move at its old one.

// writtenInMoved returns what a version writes in the lines that it moves, as insertions at their old places.
func writtenInMoved(base, side Text, hunks []hunk) (edits []Edit) {
	if len(hunks) < 2 {
		return nil
	}
	counts := map[string]lineCount{}
	for _, h := range hunks {
		for _, line := range base[h.start:h.end] {
			counts[line] = lineCount{counts[line].removed + 1, counts[line].added}
		}
		for _, line := range side[h.from:h.to] {
			counts[line] = lineCount{counts[line].removed, counts[line].added + 1}
		}
	}
	for line, count := range counts {
		if count.isMoved() && hasWords(line) {
			edits = writtenBesideMoved(base, side, hunks, counts)
			break
		}
	}
	return append(edits, rewrittenOnTheWay(base, side, hunks, counts)...)
}

// lineCount says how often a version removes a line, and how often it adds it.
type lineCount struct{ removed, added int }

func (c lineCount) isMoved() bool { return c.removed > 0 && c.added > 0 }

func insertion(base Text, start, end int, lines []string) Edit {
	return Edit{start: start, end: end, earliest: start, reference: base, added: cloned(lines), inferred: true}
}

// writtenBesideMoved places a line by its neighbours. Only one that both texts have once shows a move.
func writtenBesideMoved(base, side Text, hunks []hunk, counts map[string]lineCount) (edits []Edit) {
	isAdded := make([]bool, len(side))
	for _, h := range hunks {
		for i := h.from; i < h.to; i++ {
			isAdded[i] = true
		}
	}
	// The start and the end of the texts count as such lines too.
	inOldOrder := slices.Concat([]anchor{{-1, -1}}, uniqueLines(sharedLines(base, side)), []anchor{{len(base), len(side)}})
	ranks := make([]int, len(inOldOrder))
	for rank := range ranks {
		ranks[rank] = rank
	}
	slices.SortFunc(ranks, func(a, b int) int { return inOldOrder[a].inNew - inOldOrder[b].inNew })
	isMoved := func(a anchor) bool { return a.inNew >= 0 && a.inNew < len(side) && isAdded[a.inNew] }
	for i := 1; i < len(ranks); i++ {
		above, below := inOldOrder[ranks[i-1]], inOldOrder[ranks[i]]
		// The lines between the two stood after the one, or before the other. Within a block, that is the same place.
		var stoodAfter []int
		if isMoved(above) {
			stoodAfter = append(stoodAfter, ranks[i-1])
		}
		if isMoved(below) {
			stoodAfter = append(stoodAfter, ranks[i]-1)
		}
		for _, rank := range slices.Compact(stoodAfter) {
			start, end := inOldOrder[rank].inOld+1, inOldOrder[rank+1].inOld
			between, _ := Unshared(side[above.inNew+1:below.inNew], base[start:end])
			written := worded(between)
			if atEdge := ranks[i-1]+1 != ranks[i]; atEdge { // There a line may have come with the other neighbour.
				written = slices.DeleteFunc(written, func(line string) bool { return counts[line].added <= counts[line].removed })
			}
			if len(written) > 0 {
				edits = append(edits, insertion(base, start, end, written))
			}
		}
	}
	return edits
}

// rewrittenOnTheWay places a line that has moved without its neighbours, by its origin. An edit that writes as many
// lines as it loses has rewritten those, so it gives neither such a line nor an origin.
func rewrittenOnTheWay(base, side Text, hunks []hunk, counts map[string]lineCount) (edits []Edit) {
	isMoved := func(line string) bool { return counts[line].isMoved() }
	var gone, written []string
	places := map[string][]int{}
	for _, h := range hunks {
		out, in := slices.DeleteFunc(worded(base[h.start:h.end]), isMoved), slices.DeleteFunc(worded(side[h.from:h.to]), isMoved)
		switch {
		case len(in) > len(out):
			written = append(written, in...)
		case len(out) > len(in):
			gone = append(gone, out...)
			for number := h.start; number < h.end; number++ {
				places[base[number]] = append(places[base[number]], number)
			}
		}
	}
	const mostComparisons = 1 << 10 // They are made for every version of a file.
	if len(gone)*len(written) > mostComparisons {
		return nil
	}
	rewrites := map[string][]string{}
	for _, line := range written {
		from := origin(line, gone)
		rewrites[from] = append(rewrites[from], line)
	}
	for _, line := range gone {
		if at := places[line]; len(at) == 1 && len(rewrites[line]) > 0 {
			edits = append(edits, insertion(base, at[0], at[0]+1, rewrites[line]))
		}
	}
	return edits
}

// hiddenBy returns the lines that may have been written where a diff shows only a deletion. If one function gains a line
// and the next one, which ends alike, goes, a diff keeps that one's line and deletes what lies between.
func hiddenBy(h hunk, base, side Text) []string {
	const few = 8
	if h.from < h.to {
		return nil
	}
	following := side[h.to:min(len(side), h.to+few)]
	return worded(following[:max(0, slices.Index(following, base[h.start]))])
}
