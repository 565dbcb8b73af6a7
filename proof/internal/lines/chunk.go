package lines

import (
	"bytes"
	"hash/crc32"
	"slices"
	"sync"
)

// Chunk is a line, or up to 64 bytes of a long one. Its low bits are the size less one, and the others a hash.
// Chunks serve text and binary content alike.
type Chunk uint32

const longestChunk = 64

func (c Chunk) size() int { return int(c%longestChunk) + 1 }

// slot returns the chunk's place in a table of so many. A chunk is a hash already, so that beats a map.
func (c Chunk) slot(slots int) int { return int(uint64(c) * uint64(slots) >> 32) }

// AppendChunks cuts content into chunks, and appends them.
func AppendChunks(chunks []Chunk, content []byte) []Chunk {
	table := crc32.MakeTable(crc32.Castagnoli)
	for line := range bytes.Lines(content) {
		for chunk := range slices.Chunk(line, longestChunk) {
			// Without its line end, so that a file is known again after a conversion to CRLF.
			end, size := len(chunk), len(chunk)
			for end > 0 && (chunk[end-1] == '\n' || chunk[end-1] == '\r') {
				end--
			}
			if bytes.HasSuffix(chunk, []byte("\r\n")) {
				size--
			}
			chunks = append(chunks, Chunk(crc32.Checksum(chunk[:end], table)*longestChunk+uint32(size-1)))
		}
	}
	return chunks
}

// Sum adds up a number for each chunk of a text. An edit changes it by the same amount wherever the edit is made,
// and whatever else the text holds, so Sum(new) - Sum(old) finds the same edit again. Other edits may have it too.
func Sum(chunks []Chunk) (sum uint64) {
	for _, chunk := range chunks {
		n := uint64(chunk) + 1 // An empty line is chunk 0, and must count too.
		sum += n * n
	}
	return sum
}

// tables serves RulesOut. A new table would be read before it is written, for which the system maps each page twice.
var tables = sync.Pool{New: func() any { return new([]uint8) }}

// RulesOut reports, without a diff, that no clean merge can give want: it lacks a chunk that one side has added,
// or has one that neither side has. Chunks that share a slot can only hide that.
func RulesOut(base, ours, theirs, want []Chunk) bool {
	const inBase, inSide, inWant = 1, 2, 4
	const slotsPerChunk = 8
	table := tables.Get().(*[]uint8)
	defer tables.Put(table)
	*table = append((*table)[:0], make([]uint8, slotsPerChunk*(len(theirs)+len(want)+1))...)
	slots := *table
	mark := func(chunks []Chunk, in uint8) {
		for _, chunk := range chunks {
			slots[chunk.slot(len(slots))] |= in
		}
	}
	mark(base, inBase)
	mark(ours, inSide)
	mark(theirs, inSide)
	mark(want, inWant)
	return slices.ContainsFunc([]uint8{inSide, inWant, inWant | inBase}, func(in uint8) bool { return bytes.IndexByte(slots, in) >= 0 })
}
