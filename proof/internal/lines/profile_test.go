package lines

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestAProfileIsSorted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.IntRange(0, 400).Draw(t, "size")
		chunks := rapid.SliceOfN(rapid.Map(rapid.Uint32(), func(n uint32) Chunk { return Chunk(n) }), size, size).Draw(t, "chunks")
		if want, got := slices.Sorted(slices.Values(chunks)), ProfileOf(chunks); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
