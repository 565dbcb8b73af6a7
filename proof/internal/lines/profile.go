package lines

import (
	"bytes"
	"hash/crc32"
	"slices"
	"strings"
)

// Profile is what a blob holds, without the order: its chunks, sorted. It serves text and binary content alike.
type Profile []Chunk

// Chunk is a line, or up to 64 bytes of a long one. Its low bits are the size less one, and the others a hash.
type Chunk uint32

const longestChunk = 64

func (c Chunk) size() int { return int(c%longestChunk) + 1 }

// ProfileOf cuts content into chunks.
func ProfileOf(text string) Profile {
	content := []byte(text)
	profile := make(Profile, 0, bytes.Count(content, []byte("\n"))+1)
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
			profile = append(profile, Chunk(crc32.Checksum(chunk[:end], table)*longestChunk+uint32(size-1)))
		}
	}
	slices.Sort(profile)
	return profile
}

// Delta is what an edit adds and removes: for each chunk, how many more of it the new content has.
type Delta map[Chunk]int

// DeltaOf returns the delta between two contents.
func DeltaOf(old, new string) Delta {
	old, new = middles(old, new)
	before, after := ProfileOf(old), ProfileOf(new)
	delta := make(Delta, max(len(before), len(after))-min(len(before), len(after)))
	for len(before)+len(after) > 0 {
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

// middles returns two texts without the lines that both start and end with. Most edits are a small part of their file.
func middles(old, new string) (string, string) {
	head := 0
	for line := range strings.Lines(old) {
		if !strings.HasPrefix(new[head:], line) || line[len(line)-1] != '\n' {
			break
		}
		head += len(line)
	}
	old, new = old[head:], new[head:]
	for len(old) > 0 {
		line := old[strings.LastIndexByte(old[:len(old)-1], '\n')+1:]
		rest, same := strings.CutSuffix(new, line)
		if !same || len(rest) > 0 && rest[len(rest)-1] != '\n' {
			break
		}
		old, new = old[:len(old)-len(line)], rest
	}
	return old, new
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
	sizes []int
	// last leads to the holders of each chunk, which are chained. The first of all is none, and ends every chain.
	last    map[Chunk]int32
	holders []holder
}

type holder struct{ position, count, previous int32 }

// NewCatalog returns a catalog of the profiles.
func NewCatalog(profiles []Profile) Catalog {
	chunks := 0
	for _, profile := range profiles {
		chunks += len(profile)
	}
	c := Catalog{make([]int, len(profiles)), make(map[Chunk]int32, chunks/2), make([]holder, 1, chunks+1)}
	for i, profile := range profiles {
		for chunk, count := range profile.counts {
			c.sizes[i] += count * chunk.size()
			c.holders = append(c.holders, holder{int32(i), int32(count), c.last[chunk]})
			c.last[chunk] = int32(len(c.holders) - 1)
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
		for h := c.holders[c.last[chunk]]; h.count > 0; h = c.holders[h.previous] {
			shared[h.position] += min(count, int(h.count)) * chunk.size()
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
