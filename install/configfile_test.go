package install

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"guard.example/guard/testrepos"
)

func TestRewritingAConfigIsUndoneExactly(t *testing.T) {
	t.Parallel()
	piece := rapid.SampledFrom([]string{"[core]", `[gc "*"]`, "\tbare = true", "# comment", "; other", " ", "\n", "\r\n"})
	rapid.Check(t, func(t *rapid.T) {
		original := rapid.SampledFrom([]string{"", "\ufeff"}).Draw(t, "mark") +
			rapid.SampledFrom([]string{"", "[user]\n"}).Draw(t, "start")
		if strings.HasSuffix(original, "\n") {
			original += strings.Join(rapid.SliceOf(piece).Draw(t, "pieces"), "")
		}
		settings := []setting{
			{key: "gc.x.reflogExpire", value: "never", first: rapid.Bool().Draw(t, "first")},
			{key: "core.editor", value: rapid.String().Draw(t, "value")},
		}
		once := rewriteConfig(original, settings)
		if twice := rewriteConfig(once, settings); twice != once {
			t.Fatalf("a second rewrite turns %q into %q", once, twice)
		}
		if undone := rewriteConfig(once, nil); undone != original {
			t.Fatalf("%q came back as %q", original, undone)
		}
	})
}

func TestGitReadsWhatIsWritten(t *testing.T) {
	t.Parallel()
	home := testrepos.New(t).At("home")
	odd := setting{key: `includeIf.gitdir:/a "b".c\d/.path`, value: " #;\"quoted\"\\\n\tend "}
	home.Write("config", rewriteConfig("", []setting{odd}))
	if got, want := home.Exits(0, "git", "config", "-f", "config", "-lz").Stdout, odd.canonicalKey()+"\n"+odd.value+"\x00"; !strings.HasPrefix(got, want) {
		t.Fatalf("git read %q, want %q", got, want)
	}
}
