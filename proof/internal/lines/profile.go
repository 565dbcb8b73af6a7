package lines

import (
	"bytes"
	"hash/crc32"
	"slices"
)

// Profile is what a blob holds, without the order: its chunks, sorted. It serves text and binary content alike.
type Profile []Chunk

// Chunk is a line, or up to 64 bytes of a long one. Its low bits are the size less one, and the others a hash.
type Chunk uint32

const longestChunk = 64

func (c Chunk) size() int { return int(c%longestChunk) + 1 }

// ProfileOf cuts content into chunks.
func ProfileOf(content []byte) Profile {
	profile := make(Profile, 0, bytes.Count(content, []byte("\n"))+1)
	table := crc32.MakeTable(crc32.Castagnoli)
	for line := range bytes.Lines(content) {
		for chunk := range slices.Chunk(line, longestChunk) {
			// Without its line end, so that a file is known again after a conversion to CRLF.
			hash := crc32.Checksum(bytes.TrimRight(chunk, "\r\n"), table)
			size := len(chunk) - bytes.Count(chunk, []byte("\r\n"))
			profile = append(profile, Chunk(hash*longestChunk+uint32(size-1)))
		}
	}
	slices.Sort(profile)
	return profile
}

// Compare calls visit with each chunk of either profile: with -1 if only p has it, +1 if only other does, and else 0.
func (p Profile) Compare(other Profile, visit func(c Chunk, side int)) {
	for len(p)+len(other) > 0 {
		switch {
		case len(other) == 0 || len(p) > 0 && p[0] < other[0]:
			visit(p[0], -1)
			p = p[1:]
		case len(p) == 0 || other[0] < p[0]:
			visit(other[0], +1)
			other = other[1:]
		default:
			visit(p[0], 0)
			p, other = p[1:], other[1:]
		}
	}
}

// Similarity returns the percentage of the larger blob that both hold, which is how git scores a rename.
func (p Profile) Similarity(other Profile) int {
	var sizes [3]int
	p.Compare(other, func(c Chunk, side int) { sizes[side+1] += c.size() })
	return 100 * sizes[1] / max(1, sizes[1]+max(sizes[0], sizes[2]))
}
