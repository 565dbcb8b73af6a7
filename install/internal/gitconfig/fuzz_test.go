package gitconfig

import (
	"strings"
	"testing"

	"guard.example/guard/internal/git"
	"guard.example/guard/testrepos"
)

var atBothEnds = []Setting{{Key: "hook.guard-pre-push.command", Value: ` a "b" #`, First: true}, {Key: "include.path", Value: "/a/guard/" + IncludedFile}}

// fuzzConfigs tries configs that hold nothing of guard's.
func fuzzConfigs(f *testing.F, try func(t *testing.T, before, with string)) {
	for _, seed := range []string{
		"", "\ufeff[core]\r\n\tbare\r\n; c", "[a \"b\\\"\"] c = d\n[e.f]\ng = \"h;\\\n[i]\" # j\\\n", "a = b\n",
		"[a]\nb = c\\", "[a]\nb = c\\\n", "[a]\r\nb = c\\\r\n", "[a] b = c\\\n[d]\n", "[a][b] c = d\\\n", "[a] b = c\\",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		if !strings.Contains(strings.ToLower(content), "guard") {
			try(t, content, rewrite(content, atBothEnds))
		}
	})
}

func FuzzRewriteIsUndone(f *testing.F) {
	fuzzConfigs(f, func(t *testing.T, before, with string) {
		again, without := rewrite(with, atBothEnds), rewrite(with, nil)
		finished := strings.HasSuffix(strings.TrimSuffix(before, "\r"), `\`) && without == before+"\n"
		if again != with || without != before && !finished {
			t.Fatalf("%q has become %q, then %q, and came back as %q", before, with, again, without)
		}
	})
}

func FuzzGitReadsTheSame(f *testing.F) {
	g := git.Git{Env: testrepos.New(f).Env}.In("/")
	listed := func(s Setting) string { return git.CanonicalKey(s.Key) + "\n" + s.Value + "\x00" }
	fuzzConfigs(f, func(t *testing.T, before, with string) {
		list := func(content string) (string, error) {
			out, err := g.Feed(t.Context(), []byte(content), "config", "--file", "-", "--list", "-z")
			return string(out.Stdout), err
		}
		want, err := list(before)
		if git.ExitedWith(err, 128) {
			return
		}
		got, err := list(with)
		if above, below, found := strings.Cut(got, listed(atBothEnds[0])); err != nil || !found || above+below != want+listed(atBothEnds[1]) {
			t.Fatalf("git reads %q as %q, and %q as %q, %v", before, want, with, got, err)
		}
	})
}

func FuzzValue(f *testing.F) {
	f.Add(" #;\"a\"\\\n\tb\r")
	f.Fuzz(func(t *testing.T, value string) {
		content := rewrite("", []Setting{{Key: "hook.guard-pre-push.command", Value: value}})
		if lines := splitLines(content); len(lines) != 3 || lines[1].value != value {
			t.Fatalf("%q reads as %+v", content, lines)
		}
	})
}
