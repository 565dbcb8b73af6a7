package tree

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"guard.example/guard/proof/internal/object"
)

func FuzzBlobCache(f *testing.F) {
	f.Add([]byte("a\n\nb\n\nc"), []byte("a\n\nx\n\nc\n"))
	f.Add([]byte(""), []byte("\n\n\x00\r\n"))
	f.Fuzz(func(t *testing.T, old, new []byte) {
		var cache blobCache
		cache.add("old", old)
		cache.add("new", new)
		for id, want := range map[object.ID][]byte{"old": old, "new": new} {
			if got, cached := cache.content(id); !cached || !bytes.Equal(got, want) {
				t.Fatalf("%s: got %q, want %q", id, got, want)
			}
		}
	})
}

func TestBlobCacheForgetsOnlyWhatItCannotShare(t *testing.T) {
	const size = 1 << 20
	text := strings.Repeat("x", size) + "\n\n"
	for format, stays := range map[string]bool{"%d\n\n%s": true, "%d%s": false} {
		var cache blobCache
		var last []byte
		for i := range 2 * blobCacheSize / size {
			last = fmt.Appendf(nil, format, i, text)
			cache.add(object.ID(fmt.Sprint(i)), last)
		}
		if _, cached := cache.content("0"); cached != stays {
			t.Errorf("%q: the first version is cached: %t", format, cached)
		}
		if got, _ := cache.content(object.ID(fmt.Sprint(2*blobCacheSize/size - 1))); !bytes.Equal(got, last) {
			t.Errorf("%q: the last version has changed", format)
		}
	}
}
