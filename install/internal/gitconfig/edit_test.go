package gitconfig

import (
	"errors"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"guard.example/guard/internal/fsplan"
	"guard.example/guard/internal/git"
	"guard.example/guard/testrepos"
)

func TestMain(m *testing.M) { testrepos.Main(m) }

func TestRewritingAConfigIsUndoneExactly(t *testing.T) {
	testrepos.AnyGit(t)
	t.Parallel()
	piece := rapid.SampledFrom([]string{"[core]", `[gc "*"]`, "\tbare = true", "# comment", "; other", " ", "\n", "\r\n"})
	rapid.Check(t, func(t *rapid.T) {
		original := rapid.SampledFrom([]string{"", "\ufeff"}).Draw(t, "mark") +
			rapid.SampledFrom([]string{"", "[user]\n"}).Draw(t, "start")
		if strings.HasSuffix(original, "\n") {
			original += strings.Join(rapid.SliceOf(piece).Draw(t, "pieces"), "")
		}
		settings := []Setting{
			{Key: "gc.x.reflogExpire", Value: "never", First: rapid.Bool().Draw(t, "first")},
			{Key: "core.editor", Value: rapid.String().Draw(t, "value")},
		}
		once := rewrite(original, settings)
		if twice := rewrite(once, settings); twice != once {
			t.Fatalf("a second rewrite turns %q into %q", once, twice)
		}
		if undone := rewrite(once, nil); undone != original {
			t.Fatalf("%q came back as %q", original, undone)
		}
	})
}

func TestGitReadsWhatIsWritten(t *testing.T) {
	t.Parallel()
	home := testrepos.New(t).At("home")
	odd := Setting{Key: `includeIf.gitdir:/a "b".c\d/.path`, Value: " #;\"quoted\"\\\n\tend "}
	home.Write("config", rewrite("", []Setting{odd}))
	if got, want := home.Exits(0, "git", "config", "-f", "config", "-lz").Stdout, git.CanonicalKey(odd.Key)+"\n"+odd.Value+"\x00"; !strings.HasPrefix(got, want) {
		t.Fatalf("git read %q, want %q", got, want)
	}
}

func TestOnlyGuardsLinesComeAndGo(t *testing.T) {
	t.Parallel()
	home := testrepos.New(t).At("home")
	const users = "[core]\n\tlogAllRefUpdates = true # mine\n"
	home.Write("config", users)
	path := home.Path("config")
	apply := func(declare func(*fsplan.Plan)) int {
		t.Helper()
		plan := fsplan.New()
		declare(plan)
		steps, err := plan.Finish()
		if err = errors.Join(err, fsplan.Apply(steps)); err != nil {
			t.Fatal(err)
		}
		return len(steps)
	}
	set := func(plan *fsplan.Plan) {
		seen := git.Config{{Key: PushOptionsKey, Value: "true"}}
		Set(plan, path, seen, Setting{Key: ReflogsKey, Value: "true", Redundant: true}, Setting{Key: PushOptionsKey, Value: "true"})
	}
	apply(set)
	const want = ReflogsKey + "=true\n" + PushOptionsKey + "=true\nguard.added=" + PushOptionsKey + "=true"
	if got := home.Git("config", "-f", path, "--list"); got != want {
		t.Fatalf("git reads\n%s\nwant\n%s", got, want)
	}
	if steps := apply(set); steps != 0 {
		t.Fatalf("a second run takes %d steps", steps)
	}
	if apply(func(plan *fsplan.Plan) { Withdraw(plan, path) }); home.Read("config") != users {
		t.Fatalf("Withdraw left %q", home.Read("config"))
	}
}
