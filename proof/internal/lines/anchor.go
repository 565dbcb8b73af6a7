package lines

import (
	"slices"
	"sort"
)

// mostMoved is how many lines may change places before the search for the shortest diff becomes slow. Its time grows
// with the square of their number.
const mostMoved = 2048

// anchor is a line that both texts have once, by its position in each.
type anchor struct{ inOld, inNew int }

// anchors returns, if many lines have changed places, the most that have kept their order. As in a patience diff, the
// texts are then compared only between those.
func anchors(old, new named) []anchor {
	if min(len(old.names), len(new.names)) <= mostMoved || slices.Equal(old.names, new.names) {
		return nil
	}
	inOld, inNew := old.uniquePositions(), new.uniquePositions()
	var all []anchor
	for _, name := range old.names {
		if from, to := inOld[name], inNew[name]; from != repeated && to != repeated {
			all = append(all, anchor{from, to})
		}
	}
	if inOrder := longestInOrder(all); len(all)-len(inOrder) > mostMoved {
		return inOrder
	}
	return nil
}

const repeated = -1

// uniquePositions returns, by its name, the position of each line, or repeated.
func (n named) uniquePositions() map[rune]int {
	positions := make(map[rune]int, len(n.names))
	for i, name := range n.names {
		if _, seen := positions[name]; seen {
			positions[name] = repeated
		} else {
			positions[name] = int(n.positions[i])
		}
	}
	return positions
}

// longestInOrder takes anchors in their old order, and returns the most that are also in their new one.
func longestInOrder(all []anchor) []anchor {
	// ends holds, for each length, the sequence that ends the earliest. previous leads from its end to its start.
	var ends []int
	previous := make([]int, len(all))
	for i, a := range all {
		length := sort.Search(len(ends), func(j int) bool { return all[ends[j]].inNew > a.inNew })
		if length > 0 {
			previous[i] = ends[length-1]
		}
		if length == len(ends) {
			ends = append(ends, i)
		}
		ends[length] = i
	}
	if len(ends) == 0 {
		return nil
	}
	longest, last := make([]anchor, len(ends)), ends[len(ends)-1]
	for i := range slices.Backward(longest) {
		longest[i], last = all[last], previous[last]
	}
	return longest
}
