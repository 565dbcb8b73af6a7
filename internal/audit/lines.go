package audit

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
)

const blockSize = 64 << 10

// linesFromEnd yields the lines of a file that are not blank, the last first. A missing file has none.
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
	offset, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	var rest []byte
	for {
		start := bytes.LastIndexByte(rest, '\n')
		if start < 0 && offset > 0 {
			// The blocks grow with a long line, which would otherwise be copied over and over.
			block := make([]byte, min(offset, int64(blockSize+len(rest))))
			offset -= int64(len(block))
			if _, err := file.ReadAt(block, offset); errors.Is(err, io.EOF) {
				return nil // The file has been rotated by truncation.
			} else if err != nil {
				return err
			}
			rest = append(block, rest...)
			continue
		}
		if line := bytes.TrimSpace(rest[start+1:]); len(line) > 0 && !yield(line, nil) || start < 0 {
			return nil
		}
		rest = rest[:start]
	}
}
