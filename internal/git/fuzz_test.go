package git

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"guard.example/guard/proof"
)

func FuzzStatus(f *testing.F) {
	f.Add("a b\n? caf\xe9 ")
	f.Add("1 .M N... 100644")
	f.Fuzz(func(t *testing.T, path string) {
		if s, err := parseStatus(path); err == nil && len(s.Changes) > 1+strings.Count(path, "\x00") {
			t.Fatalf("%q has more changes than records", path)
		}
		if strings.Contains(path, "\x00") || strings.HasSuffix(path, "/") {
			return
		}
		id, none := proof.ID(strings.Repeat("a", 40)), strings.Repeat("0", 40)
		out := strings.ReplaceAll(fmt.Sprintf("# branch.oid %[1]s|1 AD N... 000000 100755 000000 %[2]s %[1]s PATH|"+
			"u UD N... 000000 120000 000000 100644 %[2]s %[1]s %[2]s PATH|? PATH|? PATH/|! PATH|! PATH/|", id, none), "|", "\x00")
		want := Status{Head: id, Nested: []string{path}, Ignored: []string{path}, IgnoredDirs: []string{path}, Changes: []Change{
			{Path: path, Unstaged: true, Missing: true, Staged: []IndexEntry{{0, Executable, id}}},
			{Path: path, Unstaged: true, Staged: []IndexEntry{{2, Symlink, id}}},
			{Path: path, Unstaged: true, Untracked: true},
		}}
		if got, err := parseStatus(strings.ReplaceAll(out, "PATH", path)); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%q reads as %+v, %v", path, got, err)
		}
	})
}
