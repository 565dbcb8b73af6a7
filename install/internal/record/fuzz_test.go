package record

import (
	"path/filepath"
	"slices"
	"testing"
)

func FuzzRecord(f *testing.F) {
	f.Add(`{"version":1,"role":"clone","hooks":["hooks","../.husky","/a/.git/hooks"],"made":["../.."],"settings":{"a":{"empties":{"":" "}}}}`)
	f.Fuzz(func(t *testing.T, content string) {
		const base = "/a/.git"
		r, err := Decode(content, base)
		if err != nil {
			return
		}
		paths := func(r Record) []string {
			return slices.Concat(r.Hooks, r.DropIns, r.Shared, r.Configs, r.Made, r.Serves)
		}
		if slices.ContainsFunc(paths(r), func(path string) bool { return !filepath.IsAbs(path) }) {
			t.Fatalf("%q holds a relative path: %+v", content, r)
		}
		encoded, _ := r.Encode(base)
		back, err := Decode(encoded, base)
		if again, _ := back.Encode(base); err != nil || again != encoded || !slices.Equal(paths(back), paths(r)) {
			t.Fatalf("%+v came back as %+v, %v", r, back, err)
		}
	})
}
