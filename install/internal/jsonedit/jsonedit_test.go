package jsonedit

import (
	"cmp"
	"flag"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// The command line is parsed later, and so overrules these.
	if err := cmp.Or(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	m.Run()
}

func parse(t rapid.TB, text string) *Document {
	t.Helper()
	d, err := Parse(text, true)
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return d
}

func TestAdditionsFollowTheLayout(t *testing.T) {
	for before, after := range map[string]string{
		"":                               "{\n  \"a\": [\n    1\n  ]\n}\n",
		`{"b":0}`:                        `{"b":0, "a": [1]}`,
		`{"a":[]}`:                       `{"a":[1]}`,
		"{\r\n\t\"b\": 0\r\n}":           "{\r\n\t\"b\": 0,\r\n\t\"a\": [\r\n\t\t1\r\n\t]\r\n}",
		"{\n \"a\": [\n  0 // c\n ]\n}":  "{\n \"a\": [\n  0, // c\n  1\n ]\n}",
		"{\"a\": [0], \"a\": [0]} // c":  "{\"a\": [0], \"a\": [0, 1]} // c",
		"{\n  \"a\": [\n  // c\n  ]\n}":  "{\n  \"a\": [\n  // c\n    1\n  ]\n}",
		"{\n    \"\\u0061\": [ 0 ]\n}\n": "{\n    \"\\u0061\": [ 0, 1 ]\n}\n",
	} {
		d := parse(t, before)
		if err := d.Append(Path{"a"}, 1); err != nil || d.Text() != after {
			t.Errorf("%q has become %q, %v; want %q", before, d.Text(), err, after)
		}
	}
}

func TestRemovalKeepsWhatOthersHaveAdded(t *testing.T) {
	for before, after := range map[string]string{
		`{"a": 1, "b": 2}`:                             `{ "b": 2}`,
		"{\n \"a\": 1,\n \"b\": 2\n}":                  "{\n \"b\": 2\n}",
		"{\n \"b\": 2, // c\n \"a\": 1,\n \"d\": 3\n}": "{\n \"b\": 2, // c\n \"d\": 3\n}",
		"{\"b\": 2, // c\n \"a\": 1}":                  "{\"b\": 2 // c\n }",
		"{\n // c\n \"a\": 1 /* d */\n}":               "{\n // c /* d */\n}",
	} {
		d := parse(t, before)
		if err := d.Remove(Path{"a"}); err != nil || d.Text() != after {
			t.Errorf("%q has become %q, %v; want %q", before, d.Text(), err, after)
		}
	}
}

func TestParseNamesTheCause(t *testing.T) {
	for text, cause := range map[string]string{
		"{\n\"a\": 1,\n}":                    "line 3: a comma follows",
		"{\n “a”: 1}":                        "line 2: unexpected character U+201C",
		"{\"a\": 1,\n\u00a0}":                "line 2: unexpected character U+00A0",
		"// c\n{\"a\": [1,]}":                "line 2: a comma follows",
		"// c\n{\"a\"}":                      "line 2, column 5",
		"{\n\"a\": ":                         "line 2: unexpected end",
		"[]":                                 "not hold a JSON object",
		"\ufeff{}":                           "byte order mark",
		strings.Repeat("[", 10<<20):          "max depth",
		"//\n" + strings.Repeat("[", 10<<20): "too many",
	} {
		if _, err := Parse(text, true); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.40q: %v; want %s", text, err, cause)
		}
	}
}

// document draws a file in which a and a.a are objects and a.a.a is an array, as far as they exist.
func document(t *rapid.T) string {
	gap := func() string {
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{" ", "\t", "\n", "\r\n", "\n  ", "/* c */", "/*\n*/", "// c\n", "// c \r\n"}), 0, 3).Draw(t, "gap"), "")
	}
	var container func(depth int) string
	container = func(depth int) string {
		var parts []string
		for _, name := range rapid.SliceOfDistinct(rapid.SampledFrom([]string{"a", "b", "c"}), rapid.ID).Draw(t, "names") {
			value := rapid.SampledFrom([]string{"1e3", `"\u00e9//"`, "{ }", "[]"}).Draw(t, "value")
			if depth < 3 && name == "a" {
				value = container(depth + 1)
			}
			if depth < 3 {
				value = fmt.Sprintf("%q%s:%s%s", name, gap(), gap(), value)
			}
			parts = append(parts, gap()+value+gap())
		}
		if depth == 3 {
			return "[" + cmp.Or(strings.Join(parts, ","), gap()) + "]"
		}
		return "{" + cmp.Or(strings.Join(parts, ","), gap()) + "}"
	}
	return gap() + container(0) + gap()
}

func TestRemovalUndoesAdditionExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before := document(t)
		d, list, value := parse(t, before), Path{"a", "a", "a"}, map[string][]int{"x": {1}}
		added := []Path{list.At(d.Len(list)), {"a", "z"}, {"y", "z"}}
		if err := cmp.Or(d.Append(list, value), d.Set(added[1], value), d.Set(added[2], value)); err != nil {
			t.Fatal(err)
		}
		later := parse(t, d.Text())
		later.Empties = d.Empties
		for _, path := range rapid.Permutation(added).Draw(t, "order") {
			if !later.Holds(path, value) {
				t.Fatalf("%s is not in:\n%s", path, later.Text())
			}
			if err := later.Remove(path); err != nil {
				t.Fatal(err)
			}
		}
		if later.Text() != before {
			t.Fatalf("%q has become\n%q, by way of\n%q", before, later.Text(), d.Text())
		}
	})
}
