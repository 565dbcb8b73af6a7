package lines

import (
	"maps"
	"slices"
	"testing"
)

// FuzzTraces checks that an edit has no trace beside a version that has it too, and that indenting it loses none.
func FuzzTraces(f *testing.F) {
	f.Add("a\nb\nc\n", "a\ndebug\nb\nc\n")
	f.Add("a\nb\nc\n}\n", "a\nc\n}")
	f.Add("", "a\n")
	f.Fuzz(func(t *testing.T, reference, version string) {
		old, new := Split(reference), Split(version)
		landmarks := LandmarksOf(old)
		if left := landmarks.Traces(old, new, new); len(left) > 0 {
			t.Fatalf("beyond itself, the version has %v", left)
		}
		indented := slices.Clone(new)
		for i := range indented {
			indented[i] = " " + indented[i]
		}
		lost, kept := landmarks.Traces(old, new), landmarks.Traces(nil, indented, old)
		maps.DeleteFunc(lost, func(tr trace, _ sighting) bool {
			_, found := kept[tr]
			return found || tr.deleted
		})
		if len(lost) > 0 {
			t.Fatalf("indented, the version lacks %v", lost)
		}
	})
}
