package gitrepo

import (
	"bufio"
	"strings"
	"testing"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// FuzzOutput gives the same text to every parser of git's output. None may panic, or return what the text lacks.
func FuzzOutput(f *testing.F) {
	id := strings.Repeat("a", 40)
	f.Add(id + " " + id + " " + id + "\n")
	f.Add(id + " " + id + "\n:100644 100755 " + id + " " + id + " R100\x00a\x00b\x00" + endOfRequest)
	f.Add(id + "\x00:000000 100644 " + id + " " + id + " A\x00a\x00" + endOfRequest)
	f.Add("100664 a\x00" + id[:20])
	f.Add("tree " + id + "\nparent " + id + "\nauthor A <a> 1 +0000\n")
	f.Fuzz(func(t *testing.T, out string) {
		if commit, err := git.ParseCommit(out); err == nil && !strings.Contains(out, string(commit.ID)) {
			t.Fatalf("%+v", commit)
		}
		err := newDiffParser().readDiffs(bufio.NewReader(strings.NewReader(out)), 1, func(pair int, change proof.Change, to proof.Path) {
			if pair != 0 || !strings.Contains(out, string(change.Path)+"\x00"+string(to)) {
				t.Fatalf("pair %d: %+v", pair, change)
			}
		})
		if err == nil && !strings.Contains(out, endOfRequest) {
			t.Fatal("a cut answer was taken for a whole one")
		}
		if entries, ok := parseTree([]byte(out), git.SHA1); ok && len(entries) > 0 && !strings.HasSuffix(out, entries[len(entries)-1].rawID) {
			t.Fatalf("%+v", entries)
		}
		if parents, ok := git.ParseParents(git.Object{Type: proof.CommitObject, Content: []byte(out)}); ok && !strings.Contains(out, string(git.Lines("parent ", parents))+"author") {
			t.Fatalf("%+v", parents)
		}
		if file, err := findEntry([]byte(out), "a", git.SHA1); err == nil && file.ID != "" && (len(file.ID) != 40 || !strings.Contains(out, " a\x00")) {
			t.Fatalf("%+v", file)
		}
	})
}
