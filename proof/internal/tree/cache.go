package tree

import (
	"bytes"

	"guard.example/guard/proof/internal/object"
)

// blobCache remembers blobs, and starts afresh when they take too much memory. The search reads every version of a
// file, and the comparison asks for many of them again. They fit because a passage that they share is held once.
type blobCache struct {
	// blobs holds positions in passages, and positions that of each passage.
	blobs     map[object.ID][]int32
	passages  []string
	positions map[string]int32
	size      int
	buffer    []byte
}

const (
	blobCacheSize = 16 << 20
	// What a passage costs beyond its text, and what each use of it costs, in bytes.
	passageSize, positionSize = 64, 4
)

func (c *blobCache) add(id object.ID, content []byte) {
	if c.blobs == nil || c.size > blobCacheSize {
		*c = blobCache{blobs: map[object.ID][]int32{}, positions: map[string]int32{}}
	}
	var positions []int32
	for len(content) > 0 {
		passage := firstPassage(content)
		position, known := c.positions[string(passage)]
		if !known {
			position, c.passages = int32(len(c.passages)), append(c.passages, string(passage))
			c.positions[c.passages[position]], c.size = position, c.size+len(passage)+passageSize
		}
		positions, content = append(positions, position), content[len(passage):]
	}
	c.blobs[id], c.size = positions, c.size+cap(positions)*positionSize
}

// content is valid until the next call.
func (c *blobCache) content(id object.ID) (content []byte, cached bool) {
	positions, cached := c.blobs[id]
	c.buffer = c.buffer[:0]
	for _, position := range positions {
		c.buffer = append(c.buffer, c.passages[position]...)
	}
	return c.buffer, cached
}

// firstPassage ends with an empty line, or with about one in 16 of the others. The line alone decides, so an edit
// leaves the passages around it as they are.
func firstPassage(content []byte) []byte {
	end := 0
	for line := range bytes.Lines(content) {
		if end += len(line); len(line)%16 == 1 {
			break
		}
	}
	return content[:end]
}
