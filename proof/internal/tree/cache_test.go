package tree

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"guard.example/guard/proof/internal/lines"
	"guard.example/guard/proof/internal/object"
)

func chunks(text string) []lines.Chunk { return lines.AppendChunks(nil, []byte(text)) }

func FuzzBlobCache(f *testing.F) {
	f.Add("a\n\nb\n\nc", "a\n\nx\n\nc\n")
	f.Add("a\n\nb", "a\n\nbc\n\na\n\n")
	long := strings.Repeat("a", 200) + "\n\n"
	f.Add(long+"b"+long+"c", long+"x"+long+"b"+long+"c\n")
	f.Add("", "\n\n\x00\r\n")
	f.Fuzz(func(t *testing.T, old, new string) {
		cache := newBlobCache()
		for i, text := range []string{old, new} {
			id := object.ID(fmt.Sprint(i))
			if got, want := cache.add(id, []byte(text)), lines.Sum(chunks(text)); got != want {
				t.Fatalf("%q: the sum is %d, want %d", text, got, want)
			}
			if got, cached := cache.text(id); !cached || !slices.Equal(got, lines.Split(text)) {
				t.Fatalf("got %q, want %q", got, text)
			}
			if got, _ := cache.chunks(id); !slices.Equal(got, chunks(text)) {
				t.Fatalf("%q: got the chunks %v, want %v", text, got, chunks(text))
			}
		}
		oldOnly, newOnly, _ := cache.unshared("0", "1")
		got, want := lines.DeltaOf(oldOnly, newOnly), lines.DeltaOf(chunks(old), chunks(new))
		if !slices.Equal(got.Added, want.Added) || !slices.Equal(got.Removed, want.Removed) {
			t.Fatalf("the delta is %v, and that of the whole blobs %v", got, want)
		}
	})
}

func TestBlobCacheForgetsOnlyWhatItCannotShare(t *testing.T) {
	const size = largestCached / 2
	const cost = size + size/64*numberSize // With its chunks.
	const firstRecent, count = firstShelfSize/cost + 1, 2 * (firstShelfSize + recentShelfSize) / size
	text := strings.Repeat("x", size) + "\n\n"
	for format, shares := range map[string]bool{"%200d\n\n%s": true, "%d%s": false} {
		cache := newBlobCache()
		for i := range count {
			cache.add(object.ID(fmt.Sprint(i)), fmt.Appendf(nil, format, i, text))
			if i == firstRecent {
				cache.keep("merged", []byte("a merge"))
			}
		}
		for i, stays := range map[int]bool{0: true, firstRecent: shares, count - 1: true} {
			if got, cached := cache.text(object.ID(fmt.Sprint(i))); cached != stays || cached && got.String() != fmt.Sprintf(format, i, text) {
				t.Errorf("%q: version %d is cached: %t, with %d lines", format, i, cached, len(got))
			}
		}
		if got, _ := cache.text("merged"); got.String() != "a merge" {
			t.Errorf("%q: the kept blob is %q", format, got)
		}
	}
}
