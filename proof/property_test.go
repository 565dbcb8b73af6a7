package proof_test

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"guard.example/guard/proof"
	"guard.example/guard/proof/gitrepo"
	"guard.example/guard/testrepos"
)

// seeded makes rapid quick and repeatable, unless its own flags say otherwise.
func seeded(t *testing.T, checks string) {
	t.Helper()
	given := map[string]bool{}
	flag.Visit(func(f *flag.Flag) { given[f.Name] = true })
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": checks, "rapid.shrinktime": "10s", "rapid.nofailfile": "true"} {
		if !given[name] {
			if err := flag.Lookup(name).Value.Set(value); err != nil {
				t.Fatal(err)
			}
		}
	}
}

// A file is a row of slots with fixed lines between them. The branch edits the even slots and main the odd ones,
// so the model knows the result of every merge without merging.
type file struct {
	slots      [6]string
	executable bool
}

func (f file) text(name string) string {
	var text strings.Builder
	for i, slot := range f.slots {
		fmt.Fprintf(&text, "%s top %d\n%s%s bottom %d\n", name, i, slot, name, i)
	}
	return text.String()
}

type tree map[string]file

// change is one edit, and its undo.
type change struct{ do, undo func(tree) }

// stream is the input of git fast-import.
type stream struct {
	strings.Builder
	t     *rapid.T
	marks int
}

// commit writes a whole tree, at a time that has nothing to do with its place in history.
func (s *stream) commit(ref string, files tree, rewrite func(name, text string) (string, string), parents ...int) int {
	s.marks++
	date := 1_600_000_000 + rapid.IntRange(0, 1000).Draw(s.t, "date")
	fmt.Fprintf(s, "commit refs/heads/%s\nmark :%d\ncommitter Dev <dev@example.com> %d +0000\ndata <<.\n%[2]d\n.\n", ref, s.marks, date)
	for i, parent := range parents {
		fmt.Fprintf(s, "%s :%d\n", []string{"from", "merge"}[i], parent)
	}
	s.WriteString("deleteall\n")
	for _, name := range slices.Sorted(maps.Keys(files)) {
		path, text, mode := name, files[name].text(name), map[bool]int{false: 644, true: 755}[files[name].executable]
		if rewrite != nil {
			path, text = rewrite(path, text)
		}
		fmt.Fprintf(s, "M %d inline %s\ndata %d\n%s\n", mode, path, len(text), text)
	}
	return s.marks
}

// story is a generated history: a branch that has landed in main, in runs.
type story struct {
	stream
	main, branch       tree
	mainTip, branchTip int
	// beforeTip is the parent of the branch's tip.
	beforeTip int
	changes   []change
	touched   []string
	serial    int
}

var baseFiles = []string{"a", "dir/b", "dir/c"}

func (s *story) edit(parity int) (name string, c change) {
	name = rapid.SampledFrom(baseFiles).Draw(s.t, "file")
	slot := 2*rapid.IntRange(0, 2).Draw(s.t, "slot") + parity
	s.serial++
	set := func(text string) func(tree) {
		return func(files tree) {
			f := files[name]
			f.slots[slot] = text
			files[name] = f
		}
	}
	text := strings.Repeat(fmt.Sprintf("edit %d\n", s.serial), rapid.IntRange(1, 3).Draw(s.t, "lines"))
	return name, change{set(text), set(s.branch[name].slots[slot])}
}

func (s *story) mainMoves() {
	for range rapid.SampledFrom([]int{0, 0, 1, 2, 40}).Draw(s.t, "commits on main") {
		_, c := s.edit(1)
		c.do(s.main)
		s.mainTip = s.commit("main", s.main, nil, s.mainTip)
	}
}

func (s *story) branchMoves() change {
	name, c := s.edit(0)
	if rapid.IntRange(0, 3).Draw(s.t, "kind") == 0 {
		name = fmt.Sprintf("dir/new%d", s.serial)
		c = change{func(files tree) { files[name] = file{} }, func(files tree) { delete(files, name) }}
	}
	c.do(s.branch)
	s.changes, s.touched = append(s.changes, c), append(s.touched, name)
	s.beforeTip, s.branchTip = s.branchTip, s.commit("t", s.branch, nil, s.branchTip)
	return c
}

// mergesMain is right only while every change of the branch is either in main or in pending.
func (s *story) mergesMain(pending []change) {
	s.branch = maps.Clone(s.main)
	for _, c := range pending {
		c.do(s.branch)
	}
	s.branchTip = s.commit("t", s.branch, nil, s.branchTip, s.mainTip)
}

func newStory(t *rapid.T) *story {
	s := &story{stream: stream{t: t}, main: tree{}}
	for _, name := range baseFiles {
		s.main[name] = file{}
	}
	s.mainTip = s.commit("main", s.main, nil)
	s.mainMoves()
	s.branch, s.branchTip = maps.Clone(s.main), s.mainTip
	// One run is a squash, runs of one commit are a rebase or picks, and the rest are stacked squashes.
	for range rapid.IntRange(1, 4).Draw(t, "runs") {
		var pending []change
		for range rapid.IntRange(1, 3).Draw(t, "commits in the run") {
			before := s.mainTip
			if s.mainMoves(); s.mainTip != before && rapid.IntRange(0, 3).Draw(t, "merges main") == 0 {
				s.mergesMain(pending)
			}
			pending = append(pending, s.branchMoves())
		}
		s.mainMoves()
		for _, c := range pending {
			c.do(s.main)
		}
		s.mainTip = s.commit("main", s.main, nil, s.mainTip)
	}
	s.mainMoves()
	return s
}

// tamper adds variants of the branch that main lacks: each as an amended tip, and as a further commit.
func (s *story) tamper() {
	victim := rapid.SampledFrom(s.touched).Draw(s.t, "victim")
	at := rapid.IntRange(0, len(s.branch[victim].text(victim))-1).Draw(s.t, "byte")
	only := func(alter func(name, text string) (string, string)) func(string, string) (string, string) {
		return func(name, text string) (string, string) {
			if name == victim {
				return alter(name, text)
			}
			return name, text
		}
	}
	flipped := maps.Clone(s.branch)
	flipped[victim] = file{s.branch[victim].slots, true}
	for i, parent := range []int{s.beforeTip, s.branchTip} {
		how := []string{"amended", "extended"}[i]
		s.commit("byte/"+how, s.branch, only(func(name, text string) (string, string) { return name, text[:at] + "#" + text[at+1:] }), parent)
		s.commit("path/"+how, s.branch, only(func(name, text string) (string, string) { return name + "x", text }), parent)
		s.commit("mode/"+how, flipped, nil, parent)
	}
	undone := maps.Clone(s.branch)
	rapid.SampledFrom(s.changes).Draw(s.t, "undone").undo(undone)
	s.commit("undone", undone, nil, s.branchTip)
}

func TestWhatLandedIsProvenAndNothingElse(t *testing.T) {
	seeded(t, "100")
	w := testrepos.New(t)
	rapid.Check(t, func(t *rapid.T) {
		s := newStory(t)
		s.tamper()
		repo := w.At("repo")
		repo.Sh("rm -rf .git; git init -q --template=")
		if result := repo.Feed(s.String(), "git", "fast-import", "--quiet"); result.Status != 0 {
			t.Fatal(result.Output())
		}
		history := gitrepo.Open(repo.Dir, repo.Env)
		defer history.Close()
		refs, err := history.Refs(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		branches := slices.DeleteFunc(slices.Clone(refs), func(ref proof.Ref) bool { return ref.Name == "refs/heads/main" })
		// A search for one branch takes other paths than a search for many.
		for _, group := range append(slices.Collect(slices.Chunk(branches, 1)), branches) {
			verdicts, err := proof.Check(t.Context(), history, proof.Side{Place: proof.Clone, Refs: refs}, group)
			if err != nil {
				t.Fatal(err)
			}
			for _, v := range verdicts {
				if landed := v.Update.Ref == "refs/heads/t"; v.Proof.Contains() != landed {
					t.Fatalf("%s has the proof %q among %d branches:\n%s", v.Update.Ref, v.Proof, len(group), repo.Git("log", "--graph", "--all", "--name-status", "--format=%s%d", "-n40"))
				}
			}
		}
	})
}
