package bench

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"guard.example/guard/testrepos"
)

// BenchmarkAgent compares an agent's hook, as install sets it up, with git status in a work tree of ten dirty files.
func BenchmarkAgent(b *testing.B) {
	for name, checkOut := range map[string]func(*testrepos.World) *testrepos.Repo{
		"mirror": func(w *testrepos.World) *testrepos.Repo {
			r, _ := borrowed(w)
			r.Sh("git reset -q --hard")
			return r
		},
		"100000 files": func(w *testrepos.World) *testrepos.Repo { return manyFiles(w, 100_000) },
	} {
		b.Run(name, func(b *testing.B) {
			r := checkOut(testrepos.New(b))
			r.Sh("guard install; guard install --agent claude")
			settings := testrepos.Decode[struct {
				Hooks map[string][]struct{ Hooks []struct{ Command string } }
			}](r, r.Sh(`cat "$HOME/.claude/settings.json"`))
			r.Write("../call", r.Agent().Input("PreToolUse", "Bash", testrepos.ToolInput{Command: "go test ./..."}))
			hook := "exec <../call; " + settings.Hooks["PreToolUse"][0].Hooks[0].Command
			dirty := strings.Fields(r.Sh(`git ls-files '*.c' '*.go' | awk 'NR % 7 == 0' | head -10`))
			edit := func() {
				for _, path := range dirty {
					r.Write(path, r.Read(path)+"more\n")
				}
			}
			time.Sleep(time.Second) // git reads every file that is as new as the index.
			edit()
			r.Sh("git status")
			first := measured(r, hook)
			compare := func(prepare func()) float64 {
				return median(31, func() float64 {
					prepare()
					return timed(r, 0, "sh", "-c", hook).Seconds() / timed(r, 0, "sh", "-c", "git status").Seconds()
				})
			}
			unchanged, changed := compare(func() {}), compare(edit)
			report(b, map[string]float64{"unchanged/status": unchanged, "changed/status": changed, "MB": first.megabytes})
			if name == "mirror" {
				b.ReportMetric(growth(r, hook), "KiB/1000-calls")
			}
		})
	}
}

// growth returns what a thousand calls with no change add to the user's state directory.
func growth(r *testrepos.Repo, hook string) float64 {
	sizeAfter := func(calls int) float64 {
		size, err := strconv.ParseFloat(r.Sh(fmt.Sprintf(`for i in $(seq %d); do (%s); done; du -sk "$HOME/.local/state" | cut -f1`, calls, hook)), 64)
		if err != nil {
			r.T.Fatal(err)
		}
		return size
	}
	before := sizeAfter(1)
	return sizeAfter(1000) - before
}

// manyFiles returns a repository with a hundred files in each directory.
func manyFiles(w *testrepos.World, files int) *testrepos.Repo {
	var stream strings.Builder
	stream.WriteString("commit refs/heads/main\ncommitter Dev <dev@example.com> 1600000000 +0000\ndata 0\n")
	for i := range files {
		fmt.Fprintf(&stream, "M 644 inline dir%d/dir%d/file%d.c\ndata <<.\n%[3]d\n.\n", i/1000, i/100%10, i)
	}
	r := w.At("many")
	r.Git("init", "-q")
	if result := r.Feed(stream.String(), "git", "fast-import", "--quiet"); result.Status != 0 {
		w.T.Fatal(result.Output())
	}
	r.Sh("git reset -q --hard")
	return r
}

// BenchmarkStartUp compares the start of guard as one of git's hooks with that of the release, which had no agent's hook.
func BenchmarkStartUp(b *testing.B) {
	r := testrepos.New(b).At("release")
	r.Sh("git -C " + testrepos.Checkout() + " archive 88f746c | tar x")
	if err := testrepos.Build(r.Path("bin"), r.Dir); err != nil {
		b.Fatal(err)
	}
	starts := func(binary string) float64 {
		return timed(r, 0, "sh", "-c", `for i in $(seq 50); do "$0" hook none 2>/dev/null; done; true`, binary).Seconds()
	}
	report(b, map[string]float64{"now/release": median(31, func() float64 { return starts(testrepos.Binaries()+"/guard") / starts(r.Path("bin/guard")) })})
}
