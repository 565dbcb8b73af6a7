package hooks

import (
	"strings"
	"testing"
)

func FuzzPushLine(f *testing.F) {
	f.Add("HEAD@{1 day ago} " + strings.Repeat("a", 40) + " refs/heads/t " + strings.Repeat("b", 40))
	f.Fuzz(func(t *testing.T, text string) {
		line, _, err := parsePushLine(text)
		if err != nil {
			return
		}
		u, rest := line.update, strings.Split(strings.TrimPrefix(text, line.source+" "), " ")
		same := func(field, id string) bool { return field == id || id == "" && strings.Trim(field, "0") == "" }
		if len(rest) != 3 || !same(rest[0], string(u.New)) || rest[1] != string(u.Ref) || !same(rest[2], string(u.Old)) {
			t.Fatalf("%q reads as %+v", text, line)
		}
	})
}
