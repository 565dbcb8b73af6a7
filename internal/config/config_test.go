package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	t.Parallel()
	const clean = "{[refs/heads/release/*] [carried lease own] }"
	for content, want := range map[string]string{
		"protected = [\"refs/heads/release/*\"]\nproofs = [\"ancestor\", \"content\", \"retained\"]\n":              clean,
		"\ufeffprotected = ['refs/heads/release/*']\r\n# note\r\nproofs = ['retained', 'content', 'ancestor',]\r\n": clean,
		"":                    "{[] [] }",
		"help = ' Ask Ann. '": "{[] [] Ask Ann.}",
		"\nhelp = 1":          "2: help must be a string",
		"\nhelp = '''a\nb'''": "2: help must be one line",
		`help = "\u001b[2J"`:  "1: help must be one line",
		"help = '" + strings.Repeat("x", 201) + "'": "1: help must be one line",
		"proofs = []":                    "{[] [ancestor content retained carried lease own] }",
		"# protectd\n\nprotectd = []":    `3: unknown key "protectd"`,
		"\n[guard]\nprotected = []":      `2: unknown key "guard"`,
		"\nProtected = []":               `2: unknown key "Protected"`,
		"\nprotected = \"refs/heads/x\"": "2: protected must be a list of strings",
		"\nproofs = [1]":                 "2: proofs must be a list of strings",
		"\n[proofs]":                     "2: proofs must be a list of strings",
		"protected = [\n\"main\"]":       `2: "main" is not a pattern of full ref names`,
		"protected = [\"refs/heads/[\"]": `1: "refs/heads/[" is not a valid pattern`,
		"protected = ['refs/heads/release/*']\n\nrelease = true": `3: unknown key "release"`,
		"protected = ['refs/heads/proofs']\nproofs = 1":          "2: proofs must be a list of strings",
		"protected = ['refs/heads/free']\nproofs = [\n'free']":   `3: unknown proof "free"`,
		"proofs = ['lease']\nprotected = ['refs/x#y',\n'lease']": `3: "lease" is not a pattern`,
		"\n\"\\u0078\".y = 1": `2: unknown key "x"`,
		"\n'proofs.x' = 1":    `2: unknown key "proofs.x"`,
		"\nproofs.x = 1":      "2: proofs must be a list of strings",
		"protected = [\n'refs/" + strings.Repeat("{*,*}", 28) + "']":   "2: with the pattern",
		"\nprotected = [" + strings.Repeat("'refs/{a,b}',", 501) + "]": "2: with the pattern",
		"proofs = []\n" + strings.Repeat("[[x]]\n", 150_000):           `2: unknown key "x"`,
		"proofs = [\"content\",\n\"free\"]":                            `2: unknown proof "free"`,
		"proofs = []\nproofs = []":                                     "2: key proofs is already defined",
		"\nprotected = [“refs/heads/x”]":                               "2: unexpected character U+201C '“'",
		"\n\u00a0proofs = []":                                          "2: unexpected character U+00A0",
		"proofs = []\n\ufeffhelp = ''":                                 "2: unexpected character U+FEFF",
		"p\x00r\x00":                                                   "1: the file is UTF-16",
		"\nprotected = ['refs/heads/release/.*']":                      `2: "refs/heads/release/.*" can match no ref`,
		"protected = ['refs/heads/^v']":                                `1: "refs/heads/^v" can match no ref`,
		"protected = ['refs/heads//v']":                                `1: "refs/heads//v" can match no ref`,
		`protected = ['refs/heads\v\*']`:                               `1: "refs/heads\\v\\*" can match no ref`,
		"protected = ['refs/heads/v\u200b']":                           `1: "refs/heads/v\u200b" can match no ref`,
		`protected = ['refs/**/[^.]é{.a,b}\{?.*']`:                     `{[refs/**/[^.]é{.a,b}\{?.*] [] }`,
		"\xff\xfep\x00r\x00o\x00o\x00f\x00s\x00":                       "1: the file is UTF-16",
	} {
		settings, err := parse([]byte(content))
		got := cmp.Or(settings.Warning, fmt.Sprintf("{%s %s %s}", settings.Patterns, settings.Withheld, settings.Help))
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%.200q: got %s, want %s", content, got, want)
		}
	}
}

func TestFilesAddUp(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	paths := []string{filepath.Join(dir, "absent")}
	for i, content := range []string{
		"protected = ['refs/heads/a/*']\nproofs = ['ancestor', 'content', 'retained', 'carried']",
		"protected = ['refs/tags/**']\nproofs = ['ancestor', 'content', 'retained', 'lease']",
	} {
		paths = append(paths, filepath.Join(dir, fmt.Sprint(i)))
		if err := os.WriteFile(paths[i+1], []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	s, err := load(paths, 0)
	if err != nil || fmt.Sprint(s.Withheld) != "[lease own carried own]" ||
		!s.Protects("refs/heads/a/1") || !s.Protects("refs/tags/v/1") || !s.Protects("refs/heads/a/1/2") || s.Protects("refs/heads/ab") {
		t.Errorf("%+v, %v", s, err)
	}
	if _, err := load([]string{os.DevNull}, 0); err == nil {
		t.Error("a device was read as settings")
	}
}

func TestALinkThatLeadsNowhereIsBroken(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	gone, there := filepath.Join(dir, "gone"), filepath.Join(dir, "there")
	if err := errors.Join(os.Symlink("moved", gone), os.Symlink(".", there)); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{gone, filepath.Join(gone, "config.toml")} {
		if _, err := load([]string{path}, 0); fmt.Sprint(err) != gone+" is a link to moved, which does not exist" {
			t.Errorf("%s: %v", path, err)
		}
	}
	if _, err := load([]string{filepath.Join(there, "config.toml")}, 0); err != nil {
		t.Errorf("a linked directory without settings: %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte("protected = ['refs/heads/*']\nproofs = ['lease']\n"))
	f.Fuzz(func(t *testing.T, content []byte) {
		if _, err := parse(content); err != nil && (err.Error()[0] < '1' || err.Error()[0] > '9') {
			t.Fatalf("the error names no line: %v", err)
		}
	})
}
