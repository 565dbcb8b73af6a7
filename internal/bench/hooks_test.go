package bench

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"guard.example/guard/testrepos"
)

// usage is the time that one run took, by the clock and on the processors. The second suffers less on a busy machine.
type usage struct{ clock, cpu time.Duration }

// runs returns a function that runs a script in a repository, after another that does not count.
func runs(r *testrepos.Repo, prepare, script string) func() usage {
	return func() usage {
		r.Sh(prepare)
		cmd, start := r.Command("sh", "-ec", script), time.Now()
		if out, err := cmd.CombinedOutput(); err != nil {
			r.T.Fatalf("%s: %v\n%s", script, err, out)
		}
		return usage{time.Since(start), cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}
	}
}

// ratios runs two pieces of work in turn, and returns the median ratios of their times.
func ratios(name string, top, bottom func() usage) map[string]float64 {
	const rounds = 41 // The ratio of one round is often off by a tenth.
	var onCPU []float64
	byClock := median(rounds, func() float64 {
		a, b := top(), bottom()
		onCPU = append(onCPU, a.cpu.Seconds()/b.cpu.Seconds())
		return a.clock.Seconds() / b.clock.Seconds()
	})
	slices.Sort(onCPU)
	return map[string]float64{name: byClock, "cpu-" + name: onCPU[rounds/2]}
}

// BenchmarkLocal compares work in a guarded clone with the same under hooks that do nothing, and under none.
func BenchmarkLocal(b *testing.B) {
	for _, work := range []struct{ name, prepare, timed string }{
		{"rebase", `git checkout -qB t origin/t`, `git rebase -q main`},
		{"delete", `seq -f 'create refs/heads/d%g HEAD' 30 | git update-ref --stdin`, `git branch -qD $(seq -f d%g 30)`},
	} {
		b.Run(work.name, func(b *testing.B) {
			w := testrepos.New(b)
			src := w.Init("src")
			src.Sh(`topic; for i in $(seq 30); do add f$i $i; done; on main; add m m`)
			server := w.Publish(src, "server.git")
			none, empty := w.Clone(server, "none"), w.Clone(server, "empty")
			empty.Write(".git/hooks/reference-transaction", "#!/bin/sh\n")
			guarded := runs(w.Clone(server, "guarded").Guarded(), work.prepare, work.timed)
			figures := ratios("guard/empty", guarded, runs(empty, work.prepare, work.timed))
			maps.Copy(figures, ratios("guard/none", guarded, runs(none, work.prepare, work.timed)))
			report(b, figures)
		})
	}
}

// BenchmarkManyRefs compares an amend and its forced push to a server of 50,000 refs, with guard at both ends and with no hooks.
func BenchmarkManyRefs(b *testing.B) {
	const refs, commits = 50_000, 2000
	const amend, push = `echo $$ >t.txt; git commit -qam amended --amend; `, `git push -qf`
	// This stands in for ssh, over which the notice of a lease has to take the server's whole list of refs.
	const overShell = `git config core.sshCommand 'eval "$2" #'; git config ssh.variant simple; git remote set-url origin "host:$(git remote get-url origin)"`
	w := testrepos.New(b)
	src := generate(w, "src", commits, 0)
	// Each ref has a commit of its own, and they fork all along main.
	forks := strings.Fields(src.Git("rev-list", "main"))
	var stream strings.Builder
	for i := range refs {
		fmt.Fprintf(&stream, "commit refs/scratch\nmark :%d\ncommitter Dev <dev@example.com> %d +0000\ndata 0\nfrom %s\n", i+1, 1_600_010_000+i, forks[i*commits/refs])
	}
	if result := src.Feed(stream.String(), "git", "fast-import", "--quiet", "--export-marks=../marks"); result.Status != 0 {
		b.Fatal(result.Output())
	}
	// Where all refs are on one commit, git has least to do, and guard's share is largest.
	for kind, line := range map[string]string{
		"pulls": `$2, "refs/pull/" NR "/head"`, "branches": `$2, "refs/heads/b" NR`, "tags": `$2, "refs/tags/v" NR`,
		"one-commit": `"` + forks[0] + `", "refs/heads/b" NR`, "loose": `$2 > (file = "refs/heads/b" NR); close(file)`,
	} {
		b.Run(kind, func(b *testing.B) {
			side := func(name string) (clone, server *testrepos.Repo) {
				server = w.Publish(src, kind+name+".git")
				clone = w.Clone(server, kind+name)
				// Written one by one, so many refs would take minutes. git sorts the file when it packs it again.
				server.Sh(`{ sed 1d packed-refs; awk '{ print ` + line + ` }' ../marks; } >unsorted; mv unsorted packed-refs
					git pack-refs; git config receive.autoGC false`)
				clone.Sh("git config gc.auto 0; topic; add t.txt draft; git push -qu origin t")
				return clone, server
			}
			none, _ := side("none")
			b.Run("empty-hooks", func(b *testing.B) {
				clone, server := side("empty")
				for _, hook := range []string{"pre-push", "pre-receive", "reference-transaction"} {
					clone.Write(".git/hooks/"+hook, "#!/bin/sh\n")
					server.Write("hooks/"+hook, "#!/bin/sh\n")
				}
				report(b, ratios("empty/none", runs(clone, "", amend+push), runs(none, "", amend+push)))
			})
			guarded, server := side("guarded")
			guarded.Guarded()
			server.Guarded()
			for _, c := range []struct{ name, prepare, pusher, push string }{
				{"path", "", "", push},
				{"path+account", "", "dev", push},
				{"guard-push", "", "", "guard push --confirm-destructive"},
				{"no-tracking-head", "git remote set-head origin -d", "", push},
				{"shell+account", "git remote set-head origin main;" + overShell, "dev", push},
			} {
				b.Run(c.name, func(b *testing.B) {
					none.Sh(c.prepare)
					guarded.Sh(c.prepare)
					report(b, ratios("guard/none", runs(guarded.With("REMOTE_USER="+c.pusher), "", amend+c.push), runs(none, "", amend+push)))
				})
			}
		})
	}
}
