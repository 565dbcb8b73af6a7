package jsonedit

import (
	"cmp"
	"encoding/json"
	"strings"
	"testing"
)

func FuzzParse(f *testing.F) {
	f.Add(`{"a": [1e3, "\u00e9//", null], "a": {}}`)
	f.Add("{\r\n\"a\": 1,}")
	f.Fuzz(func(t *testing.T, file string) {
		trimmed := strings.Trim(file, space)
		valid := trimmed == "" || json.Valid([]byte(file)) && trimmed[0] == '{'
		if d, err := Parse(file, false); (err == nil) != valid || valid && d.Text() != file {
			t.Fatalf("%q is a JSON object: %t, but Parse says: %v", file, valid, err)
		}
	})
}

func FuzzRemovalUndoesAddition(f *testing.F) {
	for _, seed := range []string{"", "{ }", `{"a":{"list":[]},"b":1}`, "// c\r\n{\r\n\t\"a\": { /* d */ \"list\": [0 // e\n] }\r\n} // f"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file string) {
		list, value := Path{"a", "list"}, map[string][]int{"x": {1}}
		d, err := Parse(file, true)
		if err != nil || d.Has(Path{"b", "new"}) {
			return
		}
		added := []Path{list.At(d.Len(list)), {"b", "new"}}
		if err := cmp.Or(d.Append(list, value), d.Set(added[1], value)); err != nil {
			if !strings.Contains(err.Error(), " is not an ") {
				t.Fatalf("%q: %v", file, err)
			}
			return
		}
		later, err := Parse(d.Text(), !json.Valid([]byte(file)))
		if err != nil || !later.Holds(added[0], value) || !later.Holds(added[1], value) {
			t.Fatalf("%q has become %q, %v", file, d.Text(), err)
		}
		later.Empties = d.Empties
		if err := cmp.Or(later.Remove(added[0]), later.Remove(added[1])); err != nil || later.Text() != file {
			t.Fatalf("%q came back as %q, by way of %q, %v", file, later.Text(), d.Text(), err)
		}
	})
}
