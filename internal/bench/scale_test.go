package bench

import (
	"fmt"
	"strings"
	"testing"

	"guard.example/guard/testrepos"
)

// BenchmarkTenfold compares some work with ten times as much of it.
func BenchmarkTenfold(b *testing.B) {
	for _, work := range []struct {
		name string
		size int
		// build returns a repository of the given size, and the script to measure there.
		build func(w *testrepos.World, size int) (*testrepos.Repo, string)
	}{
		{"refs-in-a-push", 1000, pushOf},
		{"branches", 500, func(w *testrepos.World, size int) (*testrepos.Repo, string) {
			return generate(w, "repo", 2000, size), "guard check"
		}},
		{"commits", 3000, func(w *testrepos.World, size int) (*testrepos.Repo, string) {
			return generate(w, "repo", size, 200), "guard check"
		}},
		{"large-files", 2, squashOfLargeFiles},
		{"long-lines", 12, revisionsOfLongLines},
		{"own-long-lines", 6, ownRevisionsOfLongLines},
		{"files-of-long-lines", 3, falseStartsInLongLines},
		{"edits-in-a-file", 400, editsInAFile},
		{"records", 20_000, func(w *testrepos.World, size int) (*testrepos.Repo, string) {
			r := w.Init("repo").Guarded()
			r.Sh("git branch t; git branch -d t")
			log := r.Read(".git/guard/log.jsonl")
			r.Write(".git/guard/log.jsonl", strings.Repeat(log, size/strings.Count(log, "\n")))
			return r, "guard log"
		}},
	} {
		b.Run(work.name, func(b *testing.B) {
			usual, script := work.build(testrepos.New(b), work.size)
			large, _ := work.build(testrepos.New(b), 10*work.size)
			script += " >/dev/null"
			report(b, map[string]float64{
				"time":   median(3, func() float64 { return measured(large, script).seconds / measured(usual, script).seconds }),
				"memory": measured(large, script).megabytes / measured(usual, script).megabytes,
			})
		})
	}
}

// pushOf prepares the input of pre-receive for a push that deletes so many squash-merged branches.
func pushOf(w *testrepos.World, size int) (*testrepos.Repo, string) {
	server := w.Publish(generate(w, "src", 2*size+200, 2*size), "server.git")
	var input strings.Builder
	for line := range strings.Lines(server.Git("for-each-ref", "--format=%(objectname) %(refname)", "refs/heads/b*[02468]") + "\n") {
		tip, ref, _ := strings.Cut(line, " ")
		fmt.Fprintf(&input, "%s %0*d %s", tip, len(tip), 0, ref)
	}
	server.Write("../input", input.String())
	return server, "guard-receive <../input"
}

// squashOfLargeFiles has a branch edit so many files that are too large for the cache. Its squash was edited, so guard
// also looks for the commit that is most like it.
func squashOfLargeFiles(w *testrepos.World, size int) (*testrepos.Repo, string) {
	r := w.Init("repo")
	r.Sh(fmt.Sprintf(`for i in $(seq %d); do seq -f "$i %%g" 150000 >large$i; done; git add .; git commit -qm large
		topic; sed -i '1s/$/ t/' large*; git commit -qam first; sed -i '2s/$/ t/' large*; git commit -qam second
		git checkout -q main; sed -i '$s/$/ main/' large*; git commit -qam meanwhile
		git merge -q --squash t; sed -i '2s/$/ edited/' large1; git commit -qam squash`, size))
	return r, "! guard check t"
}

// revisionsOfLongLines has main revise a minified file so many times, while a branch takes back an edit of that file.
// The revisions make the same edit elsewhere in the file, so that each has to be compared.
func revisionsOfLongLines(w *testrepos.World, size int) (*testrepos.Repo, string) {
	r := w.Init("repo")
	r.Sh(fmt.Sprintf(`{ seq 20; seq -s , 250000; } >minified; git add .; git commit -qm minified
		topic; sed -i '1s/.*/a false start/' minified; git commit -qam first; sed -i '1s/.*/the fix/' minified; git commit -qam second
		git checkout -q main; for i in $(seq %d); do
			sed -i "\$s/^/$i;/; 10{s/^10/a false start/; t; s/.*/10/}" minified; git commit -qam "revision $i"; done
		git merge -q --squash t; git commit -qm squash`, size))
	return r, "guard check t"
}

// ownRevisionsOfLongLines has the branch itself revise a minified file so many times.
func ownRevisionsOfLongLines(w *testrepos.World, size int) (*testrepos.Repo, string) {
	r := w.Init("repo")
	r.Sh(fmt.Sprintf(`{ seq 20; seq -s , 250000; } >minified; git add .; git commit -qm minified
		topic; for i in $(seq %d); do sed -i "\$s/^/$i;/" minified; git commit -qam "revision $i"; done
		git checkout -q main; sed -i '1s/.*/main/' minified; git commit -qam meanwhile
		git merge -q --squash t; git commit -qm squash`, size))
	return r, "guard check t"
}

// falseStartsInLongLines has a branch take back an edit of each of so many minified files.
func falseStartsInLongLines(w *testrepos.World, size int) (*testrepos.Repo, string) {
	r := w.Init("repo")
	r.Sh(fmt.Sprintf(`for i in $(seq %d); do { seq 20; seq -s "$i" 250000; } >minified$i; done; git add .; git commit -qm minified
		topic; sed -i '1s/.*/a false start/' minified*; git commit -qam first; sed -i '1s/.*/the fix/' minified*; git commit -qam second
		git checkout -q main; sed -i '10s/.*/main/' minified*; git commit -qam meanwhile
		git merge -q --squash t; git commit -qm squash`, size))
	return r, "guard check t"
}

// editsInAFile has a branch edit one file in so many places, and then go on to another edit of it.
func editsInAFile(w *testrepos.World, size int) (*testrepos.Repo, string) {
	r := w.Init("repo")
	r.Sh(fmt.Sprintf(`seq %d >file; git add .; git commit -qm file
		topic; sed -i '/[02468]0$/s/$/ t/' file; git commit -qam first; sed -i '10s/$/ t/' file; git commit -qam second
		git checkout -q main; sed -i '30s/$/ main/' file; git commit -qam meanwhile
		git merge -q --squash t; git commit -qm squash`, 20*size))
	return r, "guard check t"
}
