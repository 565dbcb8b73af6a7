package pattern

import (
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/go-git/go-git/v5/plumbing"
)

func FuzzMatch(f *testing.F) {
	f.Add(`**/[^.]{a,{b,..}}\{?.*`, "x/ya{z.1")
	f.Add("**/**/a{,b}/*.1", "a/b.1")
	f.Add("v{1,2}", "v{1,2}")
	f.Fuzz(func(t *testing.T, pattern, name string) {
		pattern, name = "refs/"+pattern, "refs/"+name
		if plumbing.ReferenceName(name).Validate() != nil {
			return
		}
		if !doublestar.MatchUnvalidated(Quote(name), name) {
			t.Fatalf("%q does not match %q", Quote(name), name)
		}
		if Validate(pattern) == nil && doublestar.MatchUnvalidated(pattern, name) && !CanMatch(pattern) {
			t.Fatalf("%q matches %q, and has the outline %q", pattern, name, outline(pattern))
		}
	})
}
