package install

import (
	"slices"
	"testing"
	"time"

	"guard.example/guard/testrepos"
)

func timed(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}

func medianOf(times []time.Duration) float64 {
	return float64(slices.Sorted(slices.Values(times))[len(times)/2])
}

// BenchmarkGiteaPush pushes one commit to a guarded Gitea and to a plain one in turn, and reports the ratio of the medians.
func BenchmarkGiteaPush(b *testing.B) {
	guarded, plain := visitOf(b, testrepos.NewGitea(b)), visitOf(b, testrepos.NewGitea(b))
	guarded.admin(0, "install")
	clones := [...]*testrepos.Repo{guarded.Create("app"), plain.Create("app")}
	var times [len(clones)][]time.Duration
	const pushes = 31
	for b.Loop() {
		for round := range pushes * len(clones) {
			i := round % len(clones)
			clone := clones[i]
			clone.Sh(`add app.txt $$`)
			times[i] = append(times[i], timed(func() { clone.Git("push", "-q") }))
		}
	}
	b.ReportMetric(medianOf(times[0])/medianOf(times[1]), "guarded/plain")
	b.ReportMetric(medianOf(times[1])/float64(time.Millisecond), "plain-ms")
}

// BenchmarkGiteaInstance reports what each command costs for one of 1,000 repositories, in runs of git rev-parse.
func BenchmarkGiteaInstance(b *testing.B) {
	v := visitOf(b, testrepos.NewGitea(b))
	v.Create("1")
	owner := v.Shell("alice")
	owner.Sh(`for n in $(seq 2 1000); do cp -Rp 1.git $n.git; done`)
	times := map[string][]time.Duration{}
	var unit []time.Duration
	for b.Loop() {
		unit = append(unit, timed(func() { owner.Sh(`for dir in *.git; do git --git-dir=$dir rev-parse HEAD; done`) }))
		for _, args := range [][]string{{"install"}, {"verify"}, {"uninstall", consent}} {
			times[args[0]] = append(times[args[0]], timed(func() { v.admin(0, args...) }))
		}
	}
	for command, took := range times {
		b.ReportMetric(medianOf(took)/medianOf(unit), command+"/rev-parse")
	}
	b.ReportMetric(medianOf(unit)/float64(time.Second), "rev-parse-ms")
}
