package backward

import (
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
	for range 100 {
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
