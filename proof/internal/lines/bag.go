package lines

import (
	"slices"
	"sort"
)

// bag is some lines without their order. They are sorted.
type bag []string

func bagOf(lines []string) bag { return slices.Sorted(slices.Values(lines)) }

// common returns each line as often as both bags have it. Its time depends on the smaller one.
func (b bag) common(other bag) (both bag) {
	if len(other) < len(b) {
		b, other = other, b
	}
	for _, line := range b {
		at := sort.SearchStrings(other, line)
		if other = other[at:]; len(other) > 0 && other[0] == line {
			both, other = append(both, line), other[1:]
		}
	}
	return both
}
