// Package bench measures guard against other ways of doing the same work. Each figure is a ratio taken in one run.
package bench

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"guard.example/guard/testrepos"
)

func TestMain(m *testing.M) { testrepos.Main(m) }

// timed returns how long a program takes. It must end with the given status.
func timed(r *testrepos.Repo, status int, program string, args ...string) time.Duration {
	r.T.Helper()
	start := time.Now()
	r.Exits(status, program, args...)
	return time.Since(start)
}

// cost is what one run took. Its memory is the peak of its largest process.
type cost struct {
	seconds, megabytes float64
}

// measured runs a script under GNU time. A child of this process would start out with its memory on the account.
func measured(r *testrepos.Repo, script string) cost {
	r.T.Helper()
	report := r.Path("../peak")
	took := timed(r, 0, testrepos.Need(r.T, "time"), "-f", "%M", "-o", report, "sh", "-c", script)
	kilobytes, err := strconv.ParseFloat(strings.TrimSpace(r.Read("../peak")), 64)
	if err != nil {
		r.T.Fatal(err)
	}
	return cost{took.Seconds(), kilobytes / 1024}
}

// median returns the middle one of some rounds' results.
func median(rounds int, round func() float64) float64 {
	results := make([]float64, rounds)
	for i := range results {
		results[i] = round()
	}
	slices.Sort(results)
	return results[rounds/2]
}

func report(b *testing.B, figures map[string]float64) {
	b.ReportMetric(0, "ns/op")
	for unit, figure := range figures {
		b.ReportMetric(figure, unit)
	}
}

// generate returns a repository whose main has the given number of commits, and branches of two commits spread evenly
// over them. Every other branch has been squashed into main.
func generate(w *testrepos.World, name string, commits, branches int) *testrepos.Repo {
	const files, lines = 200, 60
	var stream strings.Builder
	var versions [files][lines]int
	marks := 0
	commit := func(ref string, parent, file int, content [lines]int) int {
		marks++
		fmt.Fprintf(&stream, "commit refs/heads/%s\nmark :%d\ncommitter Dev <dev@example.com> %d +0000\ndata <<.\n%[1]s\n.\n", ref, marks, 1_600_000_000+marks)
		if parent != 0 {
			fmt.Fprintf(&stream, "from :%d\n", parent)
		}
		fmt.Fprintf(&stream, "M 644 inline dir%d/file%d\ndata <<.\n", file%10, file)
		for line, version := range content {
			fmt.Fprintf(&stream, "file %d, line %d, version %d\n", file, line, version)
		}
		stream.WriteString(".\n")
		return marks
	}
	tip, made := 0, 0
	for i := range commits {
		fork, file, before := tip, i%files, versions[i%files]
		versions[file][i%(lines/2)] = marks + 1
		tip = commit("main", tip, file, versions[file])
		for ; i >= files && made < branches*(i+1-files)/(commits-files); made++ {
			// Main has changed the file since the fork, so the squash is found only by a merge of lines.
			branch, topic := fmt.Sprint("b", made), before
			topic[lines-1] = marks + 1
			first := commit(branch, fork, file, topic)
			topic[lines-2] = marks + 1
			commit(branch, first, file, topic)
			if made%2 == 0 {
				copy(versions[file][lines-2:], topic[lines-2:])
				tip = commit("main", tip, file, versions[file])
				fork, before = tip, versions[file]
			}
		}
	}
	r := w.At(name)
	r.Git("init", "-q")
	if result := r.Feed(stream.String(), "git", "fast-import", "--quiet"); result.Status != 0 {
		w.T.Fatal(result.Output())
	}
	r.Sh("git reset -q --hard; git pack-refs --all")
	return r
}

// borrowed returns a repository whose main is that of the mirror which make bench was given.
func borrowed(w *testrepos.World) (r, mirror *testrepos.Repo) {
	if os.Getenv("MIRROR") == "" {
		w.T.Skip("no MIRROR")
	}
	r, mirror = w.At("borrowed"), &testrepos.Repo{T: w.T, Dir: os.Getenv("MIRROR"), Env: w.Env.With("GIT_DIR=.")}
	r.Git("init", "-q")
	r.Write(".git/objects/info/alternates", mirror.Path("objects\n"))
	r.Git("update-ref", "refs/heads/main", string(mirror.Tip("HEAD")))
	return r, mirror
}
