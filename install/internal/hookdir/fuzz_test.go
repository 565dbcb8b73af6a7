package hookdir

import (
	"strings"
	"testing"

	"guard.example/guard/internal/fsplan"
	"guard.example/guard/internal/shim"
)

func FuzzAddedLines(f *testing.F) {
	f.Add("git lfs pre-push \"$@\"\n", true, true)
	f.Add("guard=1\n"+endLine, false, false)
	f.Fuzz(func(t *testing.T, added string, chained, adopted bool) {
		if strings.Count(added, "\n") > maxShimLines {
			return
		}
		file := fsplan.File{Exists: true, Data: script(shim.PrePush, "/bin/guard", chained, "") + added}
		if adopted {
			file.Data = script(shim.PrePush, "/bin/guard", chained, added)
		}
		if got, ok := addedLines(file); !ok || got != added || IsEditedShim(file) != (added != "" && !adopted) {
			t.Fatalf("%q came back as %q, %t", added, got, ok)
		}
	})
}
