package lines

import "slices"

// Landmarks holds the lines of a reference version that have words and stand in it once, whatever their indentation.
type Landmarks struct {
	reference Text
	// positions holds where each line is, by its bare mark, or repeated.
	positions map[Mark]int
}

// reach is how many lines away a landmark may be.
const reach = 8

// LandmarksOf returns those of a reference version.
func LandmarksOf(reference Text) Landmarks {
	positions := make(map[Mark]int, len(reference))
	for i, line := range reference {
		mark := bare(line)
		if _, seen := positions[mark]; seen || !hasWords(line) {
			i = repeated
		}
		positions[mark] = i
	}
	return Landmarks{reference, positions}
}

func (l Landmarks) has(mark Mark) bool {
	position, found := l.positions[mark]
	return found && position != repeated
}

// AnyIn reports whether one of the lines is a landmark.
func (l Landmarks) AnyIn(s Set) bool { return slices.ContainsFunc(s, l.has) }

// Blocks returns the landmarks among some lines that are within reach of another one among them. A single line that
// leaves one file and comes to another, as an import does, has not moved.
func (l Landmarks) Blocks(s Set) Set {
	s = s.where(l.has)
	return s.where(func(mark Mark) bool {
		at := l.positions[mark]
		around := slices.Concat(outward(l.reference, at, up), outward(l.reference, at, down))
		return slices.ContainsFunc(appendBare(nil, around), s.has)
	})
}

type direction bool

const up, down direction = false, true

// outward returns the lines within reach on one side of a line, the nearest first.
func outward(text Text, from int, d direction) []string {
	if d == down {
		return text[from+1 : min(len(text), from+1+reach)]
	}
	above := slices.Clone(text[max(0, from-reach):from])
	slices.Reverse(above)
	return above
}
