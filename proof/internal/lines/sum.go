// Package lines merges and fingerprints text by lines. It reads no setting and no attribute.
package lines

import (
	"bytes"
	"hash/maphash"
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

// sniffed is how far git looks for the NUL that marks a binary file.
const sniffed = 8000

// IsText reports whether git would merge the content by lines.
func IsText(content []byte) bool {
	return bytes.IndexByte(content[:min(len(content), sniffed)], 0) < 0
}
