package lines

import "slices"

// Merge merges two edits of old. As in git, edits that overlap or adjoin conflict unless they give the same lines,
// and the result then holds both between markers.
func Merge(old, ours, theirs Text) (merged Text, clean bool) {
	a, b := &side{lines: ours, hunks: hunks(old, ours)}, &side{lines: theirs, hunks: hunks(old, theirs)}
	out := make(Text, 0, max(len(ours), len(theirs)))
	end, clean := 0, true
	for len(a.hunks)+len(b.hunks) > 0 {
		start := min(a.next(len(old)), b.next(len(old)))
		out = append(out, old[end:start]...)
		fromA, fromB, hunksA, hunksB := start+a.shift, start+b.shift, len(a.hunks), len(b.hunks)
		for end = start; a.take(&end) || b.take(&end); {
			continue // A hunk of one side may reach the next of the other.
		}
		linesA, linesB := a.lines[fromA:end+a.shift], b.lines[fromB:end+b.shift]
		switch {
		case len(a.hunks) == hunksA:
			out = append(out, linesB...)
		case len(b.hunks) == hunksB || slices.Equal(linesA, linesB):
			out = append(out, linesA...)
		default:
			out, clean = append(out, Split(Conflict(linesA.String(), linesB.String()))...), false
		}
	}
	return append(out, old[end:]...), clean
}

// Conflict returns both texts between markers.
func Conflict(ours, theirs string) string {
	return "<<<<<<< guard\n" + ours + "======= guard\n" + theirs + ">>>>>>> guard\n"
}

// side is one of the two edits, read from the top.
type side struct {
	lines Text
	hunks []hunk
	// shift is what the hunks taken so far add to a line number of the base.
	shift int
}

func (s *side) next(otherwise int) int {
	if len(s.hunks) == 0 {
		return otherwise
	}
	return s.hunks[0].start
}

// take consumes the next hunk if it touches the region that ends at end, and widens the region to hold it.
func (s *side) take(end *int) bool {
	if len(s.hunks) == 0 || s.hunks[0].start > *end {
		return false
	}
	h := s.hunks[0]
	s.hunks, s.shift, *end = s.hunks[1:], h.to-h.end, max(*end, h.end)
	return true
}
