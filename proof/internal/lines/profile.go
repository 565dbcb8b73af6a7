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

// Delta is what an edit adds and removes: for each chunk, how many more of it the new content has.
type Delta map[Chunk]int

// DeltaOf returns the delta between two contents.
func DeltaOf(old, new []byte) Delta {
	// Most edits are a small part of their file, so the lines that both start and end with are cut off first.
	head := 0
	for line := range bytes.Lines(old) {
		if !bytes.HasPrefix(new[head:], line) || line[len(line)-1] != '\n' {
			break
		}
		head += len(line)
	}
	old, new = old[head:], new[head:]
	for len(old) > 0 {
		line := old[bytes.LastIndexByte(old[:len(old)-1], '\n')+1:]
		rest, same := bytes.CutSuffix(new, line)
		if !same || len(rest) > 0 && rest[len(rest)-1] != '\n' {
			break
		}
		old, new = old[:len(old)-len(line)], rest
	}
	delta := Delta{}
	for before, after := ProfileOf(old), ProfileOf(new); len(before)+len(after) > 0; {
		switch {
		case len(after) == 0 || len(before) > 0 && before[0] < after[0]:
			delta[before[0]]--
			before = before[1:]
		case len(before) == 0 || after[0] < before[0]:
			delta[after[0]]++
			after = after[1:]
		default:
			before, after = before[1:], after[1:]
		}
	}
	return delta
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

// Catalog compares a profile with many others at once, in a time that depends on what they share.
type Catalog struct {
	sizes   []int
	holders map[Chunk][]holder
}

type holder struct{ position, count int }

// NewCatalog returns a catalog of the profiles.
func NewCatalog(profiles []Profile) Catalog {
	c := Catalog{make([]int, len(profiles)), map[Chunk][]holder{}}
	for i, profile := range profiles {
		for chunk, count := range profile.counts {
			c.sizes[i] += count * chunk.size()
			c.holders[chunk] = append(c.holders[chunk], holder{i, count})
		}
	}
	return c
}

// Like returns, by their positions, the profiles that are at least so similar to the given one, with their similarity.
// That is the percentage of the larger blob that both hold, which is how git scores a rename.
func (c Catalog) Like(profile Profile, least int) map[int]int {
	shared, size := make([]int, len(c.sizes)), 0
	for chunk, count := range profile.counts {
		size += count * chunk.size()
		for _, h := range c.holders[chunk] {
			shared[h.position] += min(count, h.count) * chunk.size()
		}
	}
	like := map[int]int{}
	for i, bytes := range shared {
		if larger := max(1, size, c.sizes[i]); 100*bytes >= least*larger {
			like[i] = 100 * bytes / larger
		}
	}
	return like
}
