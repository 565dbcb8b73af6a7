package manual

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"guard.example/guard/testrepos"
)

func TestMain(m *testing.M) { testrepos.Main(m) }

func checkout() fs.FS { return os.DirFS(testrepos.Checkout()) }

// section is what stands between one heading and the next.
type section struct {
	page  string
	prose string
	// blocks holds the fenced blocks, by their language.
	blocks map[string][]string
}

// sections returns those of all pages, each named as a link from the top of the checkout would name it.
func sections(t *testing.T) map[string]section {
	t.Helper()
	all := map[string]section{}
	for _, page := range append(glob(t, "docs/*.md"), "README.md") {
		var name, fence, block string
		for line := range strings.Lines(read(t, page)) {
			s := all[name]
			switch {
			case fence == "" && strings.HasPrefix(line, "#"):
				name = page + "#" + anchor(line)
				if _, taken := all[name]; taken {
					t.Fatalf("two headings have the anchor %s", name)
				}
				s = section{page: page, blocks: map[string][]string{}}
			case name == "":
				t.Fatalf("%s does not start with a heading", page)
			case fence == "" && strings.HasPrefix(line, "```"):
				fence, block = line, ""
			case fence == "":
				s.prose += line
			case line == "```\n":
				language := strings.Trim(fence, "`\n")
				s.blocks[language], fence = append(s.blocks[language], block), ""
			default:
				block += line
			}
			all[name] = s
		}
	}
	return all
}

var notInAnchors = regexp.MustCompile(`[^\pL\pN_ -]`)

// anchor returns the name that GitHub gives a heading.
func anchor(heading string) string {
	return strings.ReplaceAll(strings.TrimSpace(notInAnchors.ReplaceAllString(strings.ToLower(heading), "")), " ", "-")
}

func glob(t *testing.T, pattern string) []string {
	t.Helper()
	names, err := fs.Glob(checkout(), pattern)
	if err != nil || len(names) == 0 {
		t.Fatalf("found no %s: %v", pattern, err)
	}
	return names
}

func read(t *testing.T, name string) string {
	t.Helper()
	content, err := fs.ReadFile(checkout(), name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// relativeLink matches a target without a scheme.
var relativeLink = regexp.MustCompile(`\]\(([^):]+)\)`)

func TestLinksResolve(t *testing.T) {
	testrepos.AnyGit(t)
	t.Parallel()
	all := sections(t)
	for name, s := range all {
		for _, link := range relativeLink.FindAllStringSubmatch(s.prose, -1) {
			target := s.page
			file, fragment, hasFragment := strings.Cut(link[1], "#")
			if file != "" {
				target = path.Join(path.Dir(s.page), file)
			}
			if _, err := fs.Stat(checkout(), target); err != nil {
				t.Errorf("%s links to %s: %v", name, link[1], err)
			} else if _, found := all[target+"#"+fragment]; hasFragment && !found {
				t.Errorf("%s links to %s, which has no such heading", name, link[1])
			}
		}
	}
}

func TestReadmeListsEveryPage(t *testing.T) {
	testrepos.AnyGit(t)
	t.Parallel()
	list := sections(t)["README.md#manual"].prose
	for _, page := range glob(t, "docs/*.md") {
		if !strings.Contains(list, "]("+page+")") {
			t.Errorf("the README does not list %s", page)
		}
	}
}

var reasonConstant = regexp.MustCompile(`(?m)^\s*\w+\s+Reason\s+= "(\w+)"`)

func TestEveryReasonHasAnEntry(t *testing.T) {
	testrepos.AnyGit(t)
	t.Parallel()
	var source strings.Builder
	for _, name := range glob(t, "proof/*.go") {
		source.WriteString(read(t, name))
	}
	reasons := reasonConstant.FindAllStringSubmatch(source.String(), -1)
	if len(reasons) == 0 {
		t.Fatal("found no constant of the type proof.Reason")
	}
	all := sections(t)
	for _, reason := range reasons {
		if name := "docs/refused.md#" + reason[1]; strings.TrimSpace(all[name].prose) == "" {
			t.Errorf("there is no entry %s", name)
		}
	}
}
