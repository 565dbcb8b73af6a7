package lines

import "slices"

// Profile is some chunks without their order. They are sorted.
type Profile []Chunk

// ProfileOf sorts the chunks, in place.
func ProfileOf(chunks []Chunk) Profile {
	const many = 96 // From here on it is faster to sort them byte by byte than to compare them.
	if len(chunks) < many {
		slices.Sort(chunks)
		return chunks
	}
	from, to := chunks, make([]Chunk, len(chunks))
	for shift := 0; shift < 32; shift += 8 {
		var starts [256 + 1]int
		for _, chunk := range from {
			starts[int(byte(chunk>>shift))+1]++
		}
		for i := range 256 {
			starts[i+1] += starts[i]
		}
		for _, chunk := range from {
			to[starts[byte(chunk>>shift)]] = chunk
			starts[byte(chunk>>shift)]++
		}
		from, to = to, from
	}
	return chunks
}

// Has reports whether the chunk is among them.
func (p Profile) Has(chunk Chunk) bool {
	_, found := slices.BinarySearch(p, chunk)
	return found
}

// Delta is what an edit removes and adds. No chunk is in both.
type Delta struct{ Removed, Added Profile }

// DeltaOf returns the delta between two contents. It overwrites them.
func DeltaOf(old, new []Chunk) Delta {
	head, tail := commonEnds(old, new)
	before, after := ProfileOf(old[head:len(old)-tail]), ProfileOf(new[head:len(new)-tail])
	d := Delta{before[:0], after[:0]}
	for len(before) > 0 && len(after) > 0 {
		switch {
		case before[0] < after[0]:
			d.Removed, before = append(d.Removed, before[0]), before[1:]
		case after[0] < before[0]:
			d.Added, after = append(d.Added, after[0]), after[1:]
		default:
			before, after = before[1:], after[1:]
		}
	}
	return Delta{append(d.Removed, before...), append(d.Added, after...)}
}

// Common counts the distinct chunks that both profiles have.
func Common(a, b Profile) (count int) {
	for chunk := range a.counts {
		if b.Has(chunk) {
			count++
		}
	}
	return count
}

// Distinct counts the distinct chunks.
func (p Profile) Distinct() (count int) {
	for range p.counts {
		count++
	}
	return count
}

// counts yields each distinct chunk, with how often the profile has it.
func (p Profile) counts(yield func(Chunk, int) bool) {
	for len(p) > 0 {
		n := 1
		for n < len(p) && p[n] == p[0] {
			n++
		}
		if !yield(p[0], n) {
			return
		}
		p = p[n:]
	}
}
