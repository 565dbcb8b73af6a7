package lines

import (
	"slices"
	"sort"
)

// mostMoved is how many lines may change places before the search for the shortest diff becomes slow. Its time grows
// with the square of their number.
const mostMoved = 2048

// anchor is a line that is surely the same in both texts, by its position in each.
type anchor struct{ inOld, inNew int }

// anchors returns, if many lines have changed places, the most that have kept their order. As in a patience diff, the
// texts are then compared only between those.
func anchors(old, new named) []anchor {
	if min(len(old.names), len(new.names)) <= mostMoved || slices.Equal(old.names, new.names) {
		return nil
	}
	// The equal lines after a unique one count too, or a small block of unique lines would outweigh a large one.
	var all []anchor
	inOld, inNew, next := old.uniqueIndexes(), new.uniqueIndexes(), len(new.names)
	for i, name := range old.names {
		if inOld[name] != repeated && inNew[name] != repeated {
			next = inNew[name]
		}
		if next < len(new.names) && new.names[next] == name {
			all = append(all, anchor{int(old.positions[i]), int(new.positions[next])})
			next++
		} else {
			next = len(new.names)
		}
	}
	if inOrder := longestInOrder(all); len(all)-len(inOrder) > mostMoved {
		return inOrder
	}
	return nil
}

// uniqueLines returns the lines that both texts have once, in their old order.
func uniqueLines(old, new named) (unique []anchor) {
	inOld, inNew := old.uniqueIndexes(), new.uniqueIndexes()
	for i, name := range old.names {
		if inOld[name] != repeated && inNew[name] != repeated {
			unique = append(unique, anchor{int(old.positions[i]), int(new.positions[inNew[name]])})
		}
	}
	return unique
}

const repeated = -1

// uniqueIndexes returns, by name, the index of each, or repeated.
func (n named) uniqueIndexes() []int {
	if len(n.names) == 0 {
		return nil
	}
	const unseen = -2
	indexes := slices.Repeat([]int{unseen}, int(slices.Max(n.names))+1)
	for i, name := range n.names {
		if indexes[name] != unseen {
			i = repeated
		}
		indexes[name] = i
	}
	return indexes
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
