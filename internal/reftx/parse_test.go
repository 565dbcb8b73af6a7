package reftx

import (
	"strings"
	"testing"
)

// FuzzLine covers package input too, on which the line of every hook is built.
func FuzzLine(f *testing.F) {
	zero, id := strings.Repeat("0", 64), strings.Repeat("a", 64)
	f.Add(zero + " " + zero + " refs/heads/t\n" + id + " ref:refs/heads/x refs/tags/v\n" + zero + " " + id + " HEAD")
	f.Fuzz(func(t *testing.T, text string) {
		lines, err := Read(nil, strings.NewReader(text))
		if err != nil && (lines != nil || strings.Contains(err.Error(), "\n")) {
			t.Fatalf("%v with the error %q", lines, err)
		}
		for _, line := range lines {
			if ref := string(line.Ref); !strings.Contains(text, " "+ref) || strings.ContainsAny(ref, "\x00\n") || strings.Contains(ref+"/", "/../") ||
				!line.Deletes() && strings.ContainsAny(ref, " *") {
				t.Fatalf("%q is taken for a ref", ref)
			}
			if line.Deletes() && !line.Symbolic && !strings.Contains(text, zero[:40]+" "+string(line.Ref)) {
				t.Fatalf("%+v is taken for a deletion", line)
			}
		}
	})
}
