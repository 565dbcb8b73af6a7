package tree

import (
	"bytes"
	"hash/maphash"
	"slices"
	"strings"

	"guard.example/guard/proof/internal/lines"
	"guard.example/guard/proof/internal/object"
)

// shelf holds blobs as passages. The versions of a file share most of theirs, and each is held once.
type shelf struct {
	// blobs holds positions in passages, and bySum that of a passage with each sum.
	blobs    map[object.ID][]int32
	bySum    map[uint64]int32
	passages []passage
	seed     maphash.Seed
	// size is about the memory that all of it takes.
	size int
}

func newShelf(seed maphash.Seed) *shelf {
	// The first passage is empty. Every blob starts after it.
	return &shelf{blobs: map[object.ID][]int32{}, bySum: map[uint64]int32{}, passages: make([]passage, 1), seed: seed}
}

// passage is some whole lines of a blob.
type passage struct {
	text string
	sum  uint64
	// next is the passage that came after it last time.
	next int32
}

// What a passage costs beyond its text, and what each use of it costs, in bytes.
const passageSize, positionSize = 64, 4

// add returns the sum of the blob's lines.
func (s *shelf) add(id object.ID, content []byte) (sum uint64) {
	positions := make([]int32, 0, 256)
	for last := int32(0); len(content) > 0; {
		next := s.startOf(content, s.passages[last].next)
		s.passages[last].next, last = next, next
		positions = append(positions, next)
		sum += s.passages[next].sum
		content = content[len(s.passages[next].text):]
	}
	s.blobs[id] = slices.Clone(positions)
	s.size += len(positions) * positionSize
	return sum
}

// startOf returns the passage that the content starts with. Versions of a file mostly go on alike, so it tries the likely one first.
func (s *shelf) startOf(content []byte, likely int32) int32 {
	text := s.passages[likely].text
	if strings.HasSuffix(text, "\n") && text == string(content[:min(len(text), len(content))]) {
		return likely
	}
	first := firstPassage(content)
	sum := lines.Sum(s.seed, first)
	if known := s.bySum[sum]; s.passages[known].text == string(first) {
		return known
	}
	s.bySum[sum] = int32(len(s.passages))
	s.passages = append(s.passages, passage{text: string(first), sum: sum})
	s.size += len(first) + passageSize
	return s.bySum[sum]
}

// firstPassage ends with an empty line, or with about one in 16 of the others. The line alone decides, so an edit
// leaves the passages around it as they are.
func firstPassage(content []byte) []byte {
	end := 0
	for line := range bytes.Lines(content) {
		end += len(line)
		if len(line)%16 == 1 {
			break
		}
	}
	return content[:end]
}

func (s *shelf) join(positions []int32) string {
	size := 0
	for _, position := range positions {
		size += len(s.passages[position].text)
	}
	var text strings.Builder
	text.Grow(size)
	for _, position := range positions {
		text.WriteString(s.passages[position].text)
	}
	return text.String()
}
