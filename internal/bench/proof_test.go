package bench

import (
	"os/exec"
	"strings"
	"testing"

	"guard.example/guard/testrepos"
)

// BenchmarkCheck judges every branch, and where git-delete-merged-branches is installed, lets that do the same.
func BenchmarkCheck(b *testing.B) {
	b.Run("generated", func(b *testing.B) { check(b, generate(testrepos.New(b), "repo", 2000, 300)) })
	b.Run("mirror", func(b *testing.B) {
		r, mirror := borrowed(testrepos.New(b))
		pulls := mirror.Git("for-each-ref", "--format=create refs/heads/pull/%(refname:lstrip=2) %(objectname)", "refs/pull/*/head")
		r.Feed(pulls+"\n", "git", "update-ref", "--stdin")
		r.Git("reset", "-q", "--hard")
		check(b, r)
	})
}

func check(b *testing.B, r *testrepos.Repo) {
	table := r.Guard("check")
	figures := map[string]float64{
		"branches": float64(strings.Count(table, "\n")), "contained": float64(strings.Count(table, "\tcontent\t") + strings.Count(table, "\tancestor\t")),
		"MB": measured(r, "guard check").megabytes, "seconds": median(5, func() float64 { return timed(r, 0, "guard", "check").Seconds() }),
	}
	if peer, err := exec.LookPath("git-dmb"); err == nil {
		r.Git("config", "delete-merged-branches.configured", "5.0.0+")
		figures["peer/guard"] = timed(r, 0, peer, "--effort=3", "--yes", "--branch", "main").Seconds() / figures["seconds"]
	}
	report(b, figures)
}

// BenchmarkDeepRefusal refuses to delete a branch of one commit that forked 12,000 commits ago, beside git cherry.
func BenchmarkDeepRefusal(b *testing.B) {
	b.Run("generated", func(b *testing.B) { refuse(b, generate(testrepos.New(b), "repo", 20_000, 0)) })
	b.Run("mirror", func(b *testing.B) {
		r, _ := borrowed(testrepos.New(b))
		refuse(b, r)
	})
}

func refuse(b *testing.B, r *testrepos.Repo) {
	// The branch edits the file that main has changed most often since, which is the worst case.
	r.Sh(`fork=$(git rev-list --topo-order main | head -n 12001 | tail -n 1); git read-tree "$fork"
		file=$(git log --format= --name-only --diff-filter=M "$fork..main" | sort | uniq -c | sort -rn | while read -r _ name; do
			! git cat-file -e "$fork:$name" 2>/dev/null || { echo "$name"; break; }; done)
		git update-index --cacheinfo "100644,$({ echo unmerged; git cat-file blob "$fork:$file"; } | git hash-object -w --stdin),$file"
		git branch t "$(git commit-tree -p "$fork" -m unmerged "$(git write-tree)")"`)
	r.Guarded().Refuses(r, "git branch -D t").Has("1 commit is")
	report(b, map[string]float64{
		"commits": float64(strings.Count(r.Git("rev-list", "t..main"), "\n") + 1),
		"guard/cherry": median(5, func() float64 {
			return timed(r, 128, "git", "update-ref", "-d", "refs/heads/t").Seconds() / timed(r, 0, "git", "cherry", "main", "t").Seconds()
		}),
	})
}
