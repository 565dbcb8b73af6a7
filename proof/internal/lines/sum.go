// Package lines merges and fingerprints text by lines. It reads no setting and no attribute.
package lines

import (
	"bytes"
	"hash/maphash"
	"strings"
)

// Sum adds up the hashes of a text's lines. An edit changes it by the same amount wherever the edit is made,
// and whatever else the text holds, so Sum(new) - Sum(old) finds the same edit again. It proves nothing.
func Sum(seed maphash.Seed, text []byte) uint64 {
	var sum uint64
	for line := range bytes.Lines(text) {
		sum += maphash.Bytes(seed, line)
	}
	return sum
}

// RulesOut reports, without a diff, that no clean merge can give want: it lacks a line that one side has added,
// or has one that neither side has.
func RulesOut(seed maphash.Seed, base, ours, theirs, want string) bool {
	if lacksAddedLine(base, theirs, want) {
		return true
	}
	const inBase, inSide, inWant = 1, 2, 4
	places := make(map[uint64]uint8, strings.Count(want, "\n"))
	for i, text := range [...]string{base, ours, theirs, want} {
		for line := range strings.Lines(text) {
			places[maphash.String(seed, line)] |= [...]uint8{inBase, inSide, inSide, inWant}[i]
		}
	}
	for _, in := range places {
		if in == inSide || in&(inSide|inWant) == inWant {
			return true
		}
	}
	return false
}

// lacksAddedLine looks for the first few lines that a side has changed, which tells most wrong texts at little cost.
func lacksAddedLine(base, side, want string) bool {
	const few = 8
	_, changed := middles(base, side)
	for _, line := range strings.SplitAfterN(changed, "\n", few+1)[:min(few, strings.Count(changed, "\n"))] {
		if !strings.Contains(want, line) && !strings.Contains(base, line) {
			return true
		}
	}
	return false
}

// sniffed is how far git looks for the NUL that marks a binary file.
const sniffed = 8000

// IsText reports whether git would merge the content by lines.
func IsText(content string) bool {
	return strings.IndexByte(content[:min(len(content), sniffed)], 0) < 0
}
