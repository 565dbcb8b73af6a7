package lines

import "slices"

// A hunk replaces base[start:end] with side[from:to].
type hunk struct {
	start, end int
	from, to   int
}

// hunks returns the edits that turn base into side, in order and with at least one line between them.
func hunks(base, side []string) []hunk {
	head, tail := commonEnds(base, side)
	old, new := base[head:len(base)-tail], side[head:len(side)-tail]
	whole := []hunk{{head, head + len(old), head, head + len(new)}}
	switch {
	case len(old)+len(new) == 0:
		return nil
	case len(old) == 0 || len(new) == 0 || len(old)+len(new) > mostLines:
		return slide(base, whole, side)
	}
	var found []hunk
	h := hunk{start: head, from: head}
	for inOld, inNew := range matches(old, new) {
		h.end, h.to = head+inOld, head+inNew
		if h.start < h.end || h.from < h.to {
			found = append(found, h)
		}
		h = hunk{start: h.end + 1, from: h.to + 1}
	}
	if !turnsInto(base, found, side) {
		found = whole
	}
	return slide(base, found, side)
}

// commonEnds counts the items that two lists start with alike, and those that the rest of them end with alike.
func commonEnds[T comparable](a, b []T) (head, tail int) {
	shorter := min(len(a), len(b))
	for head < shorter && a[head] == b[head] {
		head++
	}
	for head+tail < shorter && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return head, tail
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

// slide moves each pure insertion or deletion as far as equal lines allow: up if it then joins the hunk before it, and
// else down, as in git. So the same edit is seen in the same place on both sides of a merge. And a line that was
// replaced among equal ones does not pass for an insertion and a deletion, which the other side might have made too.
func slide(base []string, hunks []hunk, side []string) []hunk {
	var slid []hunk
	for i, h := range hunks {
		limit := len(base)
		if i+1 < len(hunks) {
			limit = hunks[i+1].start
		}
		for len(slid) > 0 && h.earliest(base, side) <= slid[len(slid)-1].end {
			before := slid[len(slid)-1]
			up := h.start - before.end
			h, slid = hunk{before.start, h.end - up, before.from, h.to - up}, slid[:len(slid)-1]
		}
		for h.end < limit && (h.start == h.end && side[h.from] == side[h.to] || h.from == h.to && base[h.start] == base[h.end]) {
			h = hunk{h.start + 1, h.end + 1, h.from + 1, h.to + 1}
		}
		slid = append(slid, h)
	}
	return slid
}

// earliest returns the start that a hunk would have if it were moved as far up as equal lines allow.
func (h hunk) earliest(base, side []string) int {
	for h.start > 0 && h.from > 0 &&
		(h.start == h.end && side[h.from-1] == side[h.to-1] || h.from == h.to && base[h.start-1] == base[h.end-1]) {
		h = hunk{h.start - 1, h.end - 1, h.from - 1, h.to - 1}
	}
	return h.start
}
