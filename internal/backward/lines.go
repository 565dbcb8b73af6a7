// Package backward reads a file that grows by lines from its end, where the newest are.
package backward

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

// Lines yields the lines of a file that are not blank, the last first. A missing file has none.
// A line is good only until the next.
func Lines(path string) iter.Seq2[[]byte, error] {
	return LinesBefore(path, func(_ io.ReaderAt, size int64) int64 { return size })
}

// LinesBefore is Lines from the offset that end chooses. That is given the open file, since the path may be rotated.
func LinesBefore(path string, end func(file io.ReaderAt, size int64) int64) iter.Seq2[[]byte, error] {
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
		size, err := file.Seek(0, io.SeekEnd)
		if err == nil {
			err = yieldBefore(file, end(file, size), yield)
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

func yieldBefore(file *os.File, end int64, yield func([]byte, error) bool) error {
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
