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
	// blobs holds positions in passages, and byHash that of a passage with each hash.
	blobs    map[object.ID][]int32
	byHash   map[uint64]int32
	seed     maphash.Seed
	passages []passage
	// chunks holds those of all passages, and page the text of the latest. The collector has little to do with either.
	chunks []lines.Chunk
	page   strings.Builder
	// size is about the memory that all of it takes.
	size int
}

func newShelf() *shelf {
	// The first passage is empty. Every blob starts after it.
	return &shelf{blobs: map[object.ID][]int32{}, byHash: map[uint64]int32{}, passages: make([]passage, 1), seed: maphash.MakeSeed()}
}

// passage is some whole lines of a blob.
type passage struct {
	text string
	sum  uint64
	// chunksEnd is where its chunks end, and those of the passage in the next position start.
	chunksEnd int32
	// next is the passage that came after it last time.
	next int32
}

// What a passage costs beyond its text and its chunks, what a chunk or a position costs, and the size of a page, in bytes.
const passageSize, numberSize, pageSize = 56, 4, 64 << 10

// add returns the sum of the blob's chunks.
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
	s.size += len(positions) * numberSize
	return sum
}

// startOf returns the passage that the content starts with. Versions of a file mostly go on alike, so it tries the likely one first.
func (s *shelf) startOf(content []byte, likely int32) int32 {
	text := s.passages[likely].text
	if strings.HasSuffix(text, "\n") && text == string(content[:min(len(text), len(content))]) {
		return likely
	}
	first := firstPassage(content)
	hash := maphash.Bytes(s.seed, first)
	if known := s.byHash[hash]; s.passages[known].text == string(first) {
		return known
	}
	s.byHash[hash] = int32(len(s.passages))
	s.passages = append(s.passages, s.newPassage(first))
	return int32(len(s.passages) - 1)
}

func (s *shelf) newPassage(text []byte) passage {
	if s.page.Len()+len(text) > s.page.Cap() {
		s.page.Reset()
		s.page.Grow(max(pageSize, len(text)))
	}
	textStart, chunksStart := s.page.Len(), len(s.chunks)
	s.page.Write(text)
	s.chunks = lines.AppendChunks(s.chunks, text)
	chunks := s.chunks[chunksStart:]
	s.size += passageSize + len(text) + len(chunks)*numberSize
	return passage{text: s.page.String()[textStart:], sum: lines.Sum(chunks), chunksEnd: int32(len(s.chunks))}
}

// firstPassage ends with an empty line, or with about one in 16 of the others. So an edit leaves the passages that are
// not beside it as they are. A very short passage would be in many files, and tell nothing of what comes next.
func firstPassage(content []byte) []byte {
	const shortest = 128
	end := 0
	for line := range bytes.Lines(content) {
		end += len(line)
		if len(line)%16 == 1 && end >= shortest {
			break
		}
	}
	return content[:end]
}

func (s *shelf) text(positions []int32) lines.Text {
	text := make(lines.Text, 0, s.countChunks(positions))
	for _, position := range positions {
		text = slices.AppendSeq(text, strings.Lines(s.passages[position].text))
	}
	return text
}

func (s *shelf) chunksOf(positions []int32) []lines.Chunk {
	chunks := make([]lines.Chunk, 0, s.countChunks(positions))
	for _, position := range positions {
		chunks = append(chunks, s.chunks[s.passages[position-1].chunksEnd:s.passages[position].chunksEnd]...)
	}
	return chunks
}

func (s *shelf) countChunks(positions []int32) (count int32) {
	for _, position := range positions {
		count += s.passages[position].chunksEnd - s.passages[position-1].chunksEnd
	}
	return count
}
