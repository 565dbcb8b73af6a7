package backward

import (
	"bytes"
	"io"
	"iter"
)

// The blocks that are in memory together should fit the cores' caches.
const blockSize, maxAhead = 256 << 10, 4

// block is a stretch of a file, which may start and end in the middle of a line.
type block struct {
	start  int64
	buffer []byte
	// head is the text before the first newline. tail starts at the last, and is empty if there is none.
	head, tail []byte
	// lines counts those between the two. Here the marked ones are numbered forwards, from 0.
	lines  int
	marked []Line
	done   chan error
}

func (b *block) read(file io.ReaderAt, mark func([]byte) Mark) error {
	if _, err := file.ReadAt(b.buffer, b.start); err != nil {
		return err
	}
	var whole []byte
	b.head, b.tail = b.buffer, nil
	if first := bytes.IndexByte(b.buffer, '\n'); first >= 0 {
		last := bytes.LastIndexByte(b.buffer, '\n')
		b.head, whole, b.tail = b.buffer[:first], b.buffer[first:last], b.buffer[last:]
	}
	b.marked, b.lines = appendMarked(b.marked[:0], whole, b.start+int64(len(b.head)), mark)
	return nil
}

// appendMarked goes forwards, since a newline is found many times as fast that way.
func appendMarked(marked []Line, text []byte, offset int64, mark func([]byte) Mark) (_ []Line, lines int) {
	for line := range bytes.Lines(text) {
		offset += int64(len(line))
		line = bytes.TrimSpace(line)
		if len(line) == 0 {
			continue
		}
		if m := mark(line); m != Unmarked {
			marked = append(marked, Line{line, m, lines, offset})
		}
		lines++
	}
	return marked, lines
}

// blocksBefore yields the blocks before an offset, the last first. A block is good only until the next.
// It reads ahead only once the first has been used up, which most readers never do.
func blocksBefore(file io.ReaderAt, end int64, mark func([]byte) Mark) iter.Seq2[*block, error] {
	return func(yield func(*block, error) bool) {
		var queue []*block
		defer func() {
			for _, b := range queue {
				<-b.done
			}
		}()
		enqueue := func(b *block) {
			b.buffer = b.buffer[:min(end, blockSize)]
			end -= int64(len(b.buffer))
			b.start = end
			go func() { b.done <- b.read(file, mark) }()
			queue = append(queue, b)
		}
		for ahead := 1; end > 0 || len(queue) > 0; ahead = maxAhead {
			for end > 0 && len(queue) < ahead {
				enqueue(&block{buffer: make([]byte, min(end, blockSize)), done: make(chan error, 1)})
			}
			b := queue[0]
			queue = queue[1:]
			if !yield(b, <-b.done) {
				return
			}
			if end > 0 {
				enqueue(b)
			}
		}
	}
}
