package bench

import (
	"fmt"
	"strings"
	"testing"

	"guard.example/guard/testrepos"
)

// BenchmarkRecords compares restore and log --limit 20 on a log of 300,000 records with the same on one of 3,000.
func BenchmarkRecords(b *testing.B) {
	source := testrepos.New(b).At("release")
	source.Sh("git -C " + testrepos.Checkout() + " archive 88f746c | tar x")
	if err := testrepos.Build(source.Path("bin"), source.Dir); err != nil {
		b.Fatal(err)
	}
	for _, writer := range []struct{ name, guard string }{{"now", "guard"}, {"release", source.Path("bin/guard")}} {
		for _, log := range []struct {
			name string
			fill func(r *testrepos.Repo, records int)
		}{
			{"older", withOlderRecords},
			{"both", withRecordsOnBothSides},
			{"newer", withNewerRecords},
			{"same-ref", withCopies},
			{"all-kept", withKeptTips},
		} {
			b.Run(writer.name+"/"+log.name, func(b *testing.B) {
				build := func(records int) *testrepos.Repo {
					r := testrepos.New(b).Init("repo")
					r.Sh(writer.guard + " install; git rev-parse --short main >.git/wanted; git branch wanted; add later 1; git branch -d wanted")
					log.fill(r, records)
					return r
				}
				usual, large := build(3000), build(300_000)
				for _, c := range []struct{ name, script string }{
					{"log", "guard log --limit 20"}, // It comes first, since each restore adds a record.
					{"restore", "guard restore wanted --as back$$"},
					{"by-id", "guard restore $(cat .git/wanted) --as back$$"},
					{"unknown", "guard restore never-kept || test $? = 2"},
				} {
					b.Run(c.name, func(b *testing.B) {
						figures := ratios("large/usual", runs(large, "", c.script), runs(usual, "", c.script))
						figures["MB"] = measured(large, c.script).megabytes
						report(b, figures)
					})
				}
			})
		}
	}
}

const logPath = ".git/guard/log.jsonl"

func withOlderRecords(r *testrepos.Repo, records int) {
	r.Write(logPath, recordsWithoutTips(r, records)+r.Read(logPath))
}

func withRecordsOnBothSides(r *testrepos.Repo, records int) {
	half := recordsWithoutTips(r, records/2)
	r.Write(logPath, half+r.Read(logPath)+half)
}

func withCopies(r *testrepos.Repo, records int) {
	r.Write(logPath, r.Read(logPath)+strings.Repeat(r.Sh("tail -1 "+logPath)+"\n", records))
}

func withNewerRecords(r *testrepos.Repo, records int) {
	r.Write(logPath, r.Read(logPath)+recordsWithoutTips(r, records))
}

// recordsWithoutTips returns records like the last one, of other branches whose tips are not kept.
func recordsWithoutTips(r *testrepos.Repo, records int) string {
	last, wrapper := r.Sh("tail -1 "+logPath)+"\n", string(r.Tip("GUARD_KEPT_HEAD@{1}"))
	last = strings.ReplaceAll(last, string(r.Tip("main~")), string(r.Tip("main")))
	var log strings.Builder
	for i := range records {
		line := strings.Replace(last, "wanted", fmt.Sprint("topic-", i), 1)
		log.WriteString(strings.Replace(line, wrapper, fmt.Sprintf("%0*x", len(wrapper), i+1), 1))
	}
	return log.String()
}

// withKeptTips has the installed hook judge and keep so many deletions, 3,000 at a time.
func withKeptTips(r *testrepos.Repo, records int) {
	r.Sh(fmt.Sprintf(`git pack-refs --all; sed 1d .git/packed-refs >.git/lasting; tip=$(git rev-parse main); zero=$(echo $tip | tr 1-9a-f 0)
		for batch in $(seq %d); do
			seq -f "$tip refs/heads/topic-$batch-%%g" 3000 | cat - .git/lasting >.git/packed-refs
			seq -f "$zero $zero refs/heads/topic-$batch-%%g" 3000 | .git/hooks/reference-transaction prepared
		done; cp .git/lasting .git/packed-refs`, records/3000))
}
