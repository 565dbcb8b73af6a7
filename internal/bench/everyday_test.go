package bench

import (
	"testing"

	"guard.example/guard/testrepos"
)

// BenchmarkEveryday compares guard's hooks with hooks that do nothing, and those with no hooks.
func BenchmarkEveryday(b *testing.B) {
	const pushes = `for i in 1 2 3 4 5 6 7 8 9 10; do git push -q origin "$(git commit-tree -p origin/main -m x main:):main"; done`
	for _, work := range []struct {
		name, prepare, timed string
		onServer             bool
	}{
		{name: "commit", timed: `for i in $(seq 25); do git commit -q --allow-empty -m x; done`},
		{name: "rebase", prepare: `git checkout -qB t origin/t`, timed: `git rebase -q main`},
		{
			name: "fetch", prepare: `git for-each-ref --format='delete %(refname)' refs/remotes/pr | git update-ref --stdin`,
			timed: `git fetch -q origin 'refs/pull/*:refs/remotes/pr/*'`,
		},
		{name: "pack-refs", prepare: `seq -f "create refs/heads/$$/%g HEAD" 300 | git update-ref --stdin`, timed: `git pack-refs --all`},
		{name: "push", timed: pushes},
		{name: "receive", timed: pushes, onServer: true},
	} {
		b.Run(work.name, func(b *testing.B) {
			w := testrepos.New(b)
			src := w.Init("src")
			src.Sh(`topic; for i in $(seq 30); do add f$i $i; done; on main; add m m; seq -f 'create refs/pull/%g main' 300 | git update-ref --stdin`)
			side := func(name string) (clone, hooked *testrepos.Repo) {
				server := w.Publish(src, name+".git")
				if clone = w.Clone(server, name); work.onServer {
					return clone, server
				}
				return clone, clone
			}
			none, _ := side("none")
			empty, hooked := side("empty")
			for _, hook := range []string{"pre-push", "pre-receive", "reference-transaction"} {
				hooked.Write(hooked.Git("rev-parse", "--git-path", "hooks/"+hook), "#!/bin/sh\n")
			}
			guarded, hooked := side("guarded")
			hooked.Guarded()
			compare := func(top, bottom *testrepos.Repo) float64 {
				return median(9, func() float64 {
					top.Sh(work.prepare)
					bottom.Sh(work.prepare)
					return timed(top, 0, "sh", "-ec", work.timed).Seconds() / timed(bottom, 0, "sh", "-ec", work.timed).Seconds()
				})
			}
			report(b, map[string]float64{"guard/empty": compare(guarded, empty), "empty/none": compare(empty, none)})
		})
	}
}
