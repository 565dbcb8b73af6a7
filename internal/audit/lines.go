package audit

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"slices"
)

const blockSize = 64 << 10

// linesFromEnd yields the lines of a file that are not blank, the last first. A missing file has none.
// A line is good only until the next.
func linesFromEnd(path string) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		file, err := os.Open(path)
		if errors.Is(err, fs.ErrNotExist) {
			return
		}
		if err != nil {
			yield(nil, err)
			return
		}
		defer file.Close()
		if err := yieldFromEnd(file, yield); err != nil {
			yield(nil, err)
		}
	}
}

func yieldFromEnd(file *os.File, yield func([]byte, error) bool) error {
	end, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	var lines [][]byte
	for buffer := make([]byte, min(end, blockSize)); end > 0; {
		start := max(0, end-int64(len(buffer)))
		block := buffer[:end-start]
		if _, err := file.ReadAt(block, start); errors.Is(err, io.EOF) {
			return nil // The file has been rotated by truncation.
		} else if err != nil {
			return err
		}
		if start > 0 {
			// The first line may begin before the block, and is left for the next one.
			first, rest, ends := bytes.Cut(block, []byte("\n"))
			if !ends {
				buffer = make([]byte, 2*len(buffer))
				continue
			}
			start, block = start+int64(len(first)), rest
		}
		// Searching forwards is many times as fast.
		lines, end = slices.AppendSeq(lines[:0], bytes.Lines(block)), start
		for _, line := range slices.Backward(lines) {
			if line = bytes.TrimSpace(line); len(line) > 0 && !yield(line, nil) {
				return nil
			}
		}
	}
	return nil
}
