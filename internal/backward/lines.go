// Package backward reads a file that grows by lines from its end, where the newest are.
package backward

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"iter"
	"math"
	"os"
	"slices"
)

// Lines yields the lines of a file that are not blank, the last first. A missing file has none.
// A line is good only until the next.
func Lines(path string) iter.Seq2[[]byte, error] {
	return Matching(path, func([]byte) bool { return true })
}

// Matching is Lines for those that match, which is asked on several cores at once.
func Matching(path string, matches func(line []byte) bool) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		for line, err := range Marked(path, FromEnd, MarkIf(matches)) {
			if (line.Mark != Unmarked || err != nil) && !yield(line.Text, err) {
				return
			}
		}
	}
}

// Mark is what a search makes of a line.
type Mark uint64

// Unmarked is for a line that is of no use.
const Unmarked Mark = 0

// MarkIf gives the same mark to all the lines that match.
func MarkIf(matches func(line []byte) bool) func(line []byte) Mark {
	return func(line []byte) Mark {
		if matches(line) {
			return 1
		}
		return Unmarked
	}
}

// Line is a line that has been marked.
type Line struct {
	Text []byte
	Mark Mark
	// Number counts the lines that are not blank, from 1 for the last.
	Number int
	// End is the offset just before or after its newline.
	End int64
}

// FromEnd is an offset past the end of any file.
const FromEnd = math.MaxInt64

// Marked yields the marked lines before an offset, the last first. mark runs ahead of the reader, on several cores at
// once. Now and then an unmarked Line says only how far the search has got, so that the reader can end it.
func Marked(path string, before int64, mark func(line []byte) Mark) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		file, err := os.Open(path)
		if errors.Is(err, fs.ErrNotExist) {
			return
		}
		if err != nil {
			yield(Line{}, err)
			return
		}
		defer file.Close()
		size, err := file.Seek(0, io.SeekEnd)
		if err == nil {
			err = yieldBefore(file, min(before, size), mark, yield)
		}
		if err != nil && !errors.Is(err, io.EOF) { // At an early end, the file has been rotated by truncation.
			yield(Line{}, err)
		}
	}
}

func yieldBefore(file io.ReaderAt, end int64, mark func([]byte) Mark, yield func(Line, error) bool) error {
	var passed int
	var pieces [][]byte // They make up the line that crosses the edge of a block, and come the last first.
	piecesEnd := end
	yieldPieces := func() bool {
		slices.Reverse(pieces)
		text := bytes.TrimSpace(slices.Concat(pieces...))
		pieces = nil
		if len(text) == 0 {
			return true
		}
		passed++
		return yield(Line{text, mark(text), passed, piecesEnd}, nil)
	}
	for b, err := range blocksBefore(file, end, mark) {
		if err != nil {
			return err
		}
		if len(b.tail) > 0 {
			pieces = append(pieces, b.tail)
			if !yieldPieces() {
				return nil
			}
			piecesEnd = b.start + int64(len(b.head))
		}
		passed += b.lines
		for _, line := range slices.Backward(b.marked) {
			line.Number = passed - line.Number
			if !yield(line, nil) {
				return nil
			}
		}
		if !yield(Line{Number: passed}, nil) {
			return nil
		}
		pieces = append(pieces, bytes.Clone(b.head))
	}
	yieldPieces()
	return nil
}
