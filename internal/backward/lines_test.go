package backward

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestLinesOfAnyLengthAreReadFromTheEnd(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	lengths := []int{0, 1, 400, blockSize - 2, blockSize - 1, blockSize, blockSize + 1, 3 * blockSize}
	path := filepath.Join(t.TempDir(), "lines")
	for range 30 {
		lines := make([]string, random.IntN(8))
		for i := range lines {
			lines[i] = strings.Repeat(string(rune('a'+i)), lengths[random.IntN(len(lengths))])
		}
		content := strings.Join(lines, "\n")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		var got []string
		for line, err := range Lines(path) {
			if err != nil {
				t.Fatal(err)
			}
			got = slices.Insert(got, 0, string(line))
		}
		if !slices.Equal(got, strings.Fields(content)) {
			t.Fatalf("read %.3q of %.3q", got, lines)
		}
	}
}

func markByLetter(line []byte) Mark { return Mark(line[0] - 'a') }

// randomLines returns the content of a file, and its lines that are not blank.
func randomLines(random *rand.Rand) (content []byte, lines []Line) {
	lengths := []int{0, 1, 400, 400, 400, blockSize / 3, blockSize - 1, 2 * blockSize}
	for range random.IntN(30) {
		text := bytes.Repeat([]byte{"abc"[random.IntN(3)]}, lengths[random.IntN(len(lengths))])
		content = append(content, text...)
		if len(text) > 0 {
			lines = append(lines, Line{Text: text, Mark: markByLetter(text), End: int64(len(content))})
		}
		content = append(content, '\n')
	}
	return content, lines
}

func TestMarkedLinesKnowTheirPlace(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(3, 4))
	path := filepath.Join(t.TempDir(), "lines")
	for range 10 {
		content, lines := randomLines(random)
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		before := int64(FromEnd)
		if n := random.IntN(2*len(lines) + 1); n < len(lines) {
			before, lines = lines[n].End, lines[:n+1]
		}
		slices.Reverse(lines)
		var got, want []int
		for i, line := range lines {
			if line.Mark != Unmarked {
				want = append(want, i+1)
			}
		}
		for line, err := range Marked(path, before, markByLetter) {
			if err != nil {
				t.Fatal(err)
			}
			if line.Mark == Unmarked {
				continue
			}
			got = append(got, line.Number)
			written := lines[line.Number-1]
			if !bytes.Equal(line.Text, written.Text) || line.Mark != written.Mark || line.End != written.End && line.End != written.End+1 {
				t.Fatalf("line %d is %.3q up to %d, want %.3q up to %d", line.Number, line.Text, line.End, written.Text, written.End)
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got lines %v, want %v", got, want)
		}
	}
}

func TestAFileMayBeTruncatedWhileItIsRead(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "lines")
	if err := os.WriteFile(path, bytes.Repeat([]byte("a whole line\n"), blockSize), 0o600); err != nil {
		t.Fatal(err)
	}
	read := 0
	for line, err := range Lines(path) {
		if read == 0 {
			err = errors.Join(err, os.Truncate(path, 0))
		}
		if err != nil || string(line) != "a whole line" {
			t.Fatalf("read %q, %v", line, err)
		}
		read++
	}
	if read == 0 || read == blockSize {
		t.Errorf("read %d lines", read)
	}
}
