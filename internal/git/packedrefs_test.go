package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"guard.example/guard/proof"
)

func withPackedRefs(t *testing.T, lines string) refFiles {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "packed-refs"), []byte("# pack-refs with: peeled sorted \n"+lines), 0o666); err != nil {
		t.Fatal(err)
	}
	return refFiles(dir)
}

func FuzzPackedRefs(f *testing.F) {
	id := strings.Repeat("1", 40)
	f.Add("a a-b a/b ab longer-than-the-rest", "a/b")
	f.Add("b c", "a")
	f.Add(id+" a\n^"+id+"\n"+id+" b\n", "b")
	f.Fuzz(func(t *testing.T, text, name string) {
		// Whatever the file holds, an id that is found stands beside the name.
		found, _ := withPackedRefs(t, text).packed(proof.RefName(name))
		if found != "" && !strings.Contains(strings.ToLower(text), strings.ToLower(string(found)+" "+name+"\n")) {
			t.Fatalf("found %s for %q in %q", found, name, text)
		}

		// In a file as git writes it, every ref is found and no other.
		names := slices.Compact(slices.Sorted(strings.FieldsSeq(text)))
		var lines strings.Builder
		for _, name := range names {
			lines.WriteString(id + " " + name + "\n" + strings.Repeat("^"+id+"\n", len(name)%2))
		}
		dir := withPackedRefs(t, lines.String())
		for _, name := range append(slices.Clip(names), name) {
			if found, known := dir.packed(proof.RefName(name)); !known || (found != "") != slices.Contains(names, name) {
				t.Fatalf("found %q for %q among %q, and known is %t", found, name, names, known)
			}
		}
	})
}
