package lines

import (
	"slices"
	"testing"
)

func FuzzBags(f *testing.F) {
	f.Add("a\nb\na\n\n", "b\na\nb\na\na\n")
	f.Add("c\nc\nc\n", "c\n")
	f.Add("", "a")
	f.Fuzz(func(t *testing.T, one, other string) {
		a, b := Split(one), Split(other)
		if got, want := bagOf(a).common(bagOf(b)), bagOf(common(a, b)); !slices.Equal(got, want) {
			t.Fatalf("the bags have %q in common, and the lists %q", got, want)
		}
	})
}
