package bench

import (
	"fmt"
	"os/exec"
	"path"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"guard.example/guard/internal/text"
	"guard.example/guard/testrepos"
)

// BenchmarkCheck judges every branch, beside git log, which reads the diff of each commit once.
// Where git-delete-merged-branches is installed, that judges them too, which takes minutes.
func BenchmarkCheck(b *testing.B) {
	b.Run("generated", func(b *testing.B) { check(b, generate(testrepos.New(b), "repo", 2000, 300)) })
	b.Run("mirror", func(b *testing.B) { check(b, requestsAsBranches(testrepos.New(b))) })
}

func check(b *testing.B, r *testrepos.Repo) {
	seconds := func() float64 { return timed(r, 0, "sh", "-c", "guard check >/dev/null").Seconds() }
	b.Run("log", func(b *testing.B) {
		table := r.Guard("check")
		contained := func(prefix string) float64 {
			return float64(len(regexp.MustCompile(`(?m)^`+prefix+`\S+\t(content|ancestor)\t`).FindAllString(table, -1)))
		}
		report(b, map[string]float64{
			"branches": float64(strings.Count(table, "\n")), "contained": contained(""),
			"squashed-contained": contained("squashed/"), "tampered-contained": contained("tampered/"),
			"MB": measured(r, "guard check >/dev/null").megabytes,
			"guard/log": median(5, func() float64 {
				return seconds() / timed(r, 0, "sh", "-c", "git log --raw --all --no-renames >/dev/null").Seconds()
			}),
		})
	})
	b.Run("peer", func(b *testing.B) {
		peer, err := exec.LookPath("git-dmb")
		if err != nil {
			b.Skip(err)
		}
		// The peer deletes the branches that it finds, and a machine's speed may drift while it runs.
		copied := *r
		copied.Dir += "-copy"
		r.Sh("git config delete-merged-branches.configured 5.0.0+; cp -R . " + text.Quote(copied.Dir))
		before := median(9, seconds)
		theirs := timed(&copied, 0, peer, "--effort=3", "--yes", "--branch", "main").Seconds()
		own := (before + median(9, seconds)) / 2
		report(b, map[string]float64{"seconds": own, "peer/guard": theirs / own})
	})
}

// requestsAsBranches makes a branch of each of the mirror's pull requests: squashed/N if a subject in main ends in its
// number and main does not reach it, and else other/N. Beside squashed/N, tampered/N has one more commit.
func requestsAsBranches(w *testrepos.World) *testrepos.Repo {
	r, mirror := borrowed(w)
	r.Git("reset", "-q", "--hard")
	merged, subjects := r.Git("rev-list", "main"), r.Git("log", "--no-merges", "--format=%s")+"\n"
	var stream strings.Builder
	for line := range strings.Lines(mirror.Git("for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", "refs/pull/*/head")) {
		tip, name, _ := strings.Cut(line, " ")
		number, group := path.Dir(name), "other"
		if strings.Contains(subjects, "(#"+number+")\n") && !strings.Contains(merged, tip) {
			group = "squashed"
			stream.WriteString(tampering(r, "tampered/"+number, tip))
		}
		fmt.Fprintf(&stream, "reset refs/heads/%s/%s\nfrom %s\n\n", group, number, tip)
	}
	if result := r.Feed(stream.String(), "git", "fast-import", "--quiet"); result.Status != 0 {
		w.T.Fatal(result.Output())
	}
	return r
}

var firstAddedLine = regexp.MustCompile(`(?m)^\+\+\+ b/(\S+)\n@@ \S+ \+(\d+)\S* @@.*\n(?:-.*\n)*\+\s*\S`)

// tampering returns, for git fast-import, a commit on the tip that indents a line which its branch has added, if any.
func tampering(r *testrepos.Repo, branch, tip string) string {
	added := firstAddedLine.FindStringSubmatch(r.Feed("", "git", "diff", "-U0", "--no-renames", "main..."+tip).Stdout)
	if added == nil {
		return ""
	}
	file := added[1]
	number, _ := strconv.Atoi(added[2])
	lines := strings.Split(r.Feed("", "git", "cat-file", "blob", tip+":"+file).Stdout, "\n")
	lines[number-1] = " " + lines[number-1]
	text := strings.Join(lines, "\n")
	mode, _, _ := strings.Cut(r.Git("ls-tree", tip, "--", file), " ")
	return fmt.Sprintf("commit refs/heads/%s\ncommitter Dev <dev@example.com> 1800000000 +0000\ndata 6\nindent\nfrom %s\nM %s inline %s\ndata %d\n%s\n",
		branch, tip, mode, file, len(text), text)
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
