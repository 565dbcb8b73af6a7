package pusher

import (
	"os"
	"slices"
	"testing"
	"unicode/utf8"

	"guard.example/guard/internal/state"
	"guard.example/guard/proof"
)

// FuzzDamagedRecord writes over a part of the record, and cuts it there or not. It must then read as it was written, or not at all.
func FuzzDamagedRecord(f *testing.F) {
	f.Add("ann", uint16(0), []byte{}, false)
	f.Add("ann\n", uint16(90), []byte("\n"), true)
	f.Add("ann", uint16(999), []byte(`{"time":3}`+"\n"), false)
	dir := state.In(f.TempDir())
	f.Fuzz(func(t *testing.T, name string, at uint16, debris []byte, cut bool) {
		if !utf8.ValidString(name) {
			return
		}
		must := func(err error) {
			if t.Helper(); err != nil {
				t.Fatal(err)
			}
		}
		owner := account{ID: "1", Name: name}
		pushes := []push{{Time: 1, By: owner, Ref: "r", New: "a"}, {Time: 2, By: account{ID: "2"}, Ref: "r", Old: "a", New: "b"}}
		written, err := openFile(t.Context(), dir, recordName)
		must(err)
		must(written.replace(table{Commits: map[proof.ID]*commit{"c": {Owner: owner}}}, encode(pushes...)))
		content, err := written.read()
		written.close()
		must(err)

		from := min(int(at), len(content))
		damaged := slices.Concat(content[:from], debris)
		if !cut {
			damaged = append(damaged, content[min(len(damaged), len(content)):]...)
		}
		must(os.WriteFile(dir.Path(recordName), damaged, 0o600))
		reopened, err := openFile(t.Context(), dir, recordName)
		must(err)
		defer reopened.close()
		read, err := reopened.read()
		if intact := slices.Equal(damaged[:min(len(damaged), len(content))], content); intact != (err == nil) {
			t.Fatalf("%q in place of %q: %v", damaged, content, err)
		} else if intact {
			if table, got, err := decode(read); err != nil || table.Commits["c"].Owner != owner || !slices.Equal(got, pushes) {
				t.Fatalf("%q reads as %+v, %+v, %v", damaged, table, got, err)
			}
		}
	})
}
