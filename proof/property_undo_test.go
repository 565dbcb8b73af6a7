package proof_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"guard.example/guard/proof"
	"guard.example/guard/proof/gitrepo"
	"guard.example/guard/testrepos"
)

// undoStory is a branch that edits neighboring lines and takes it all back, while main edits lines among them.
// A version of the file holds, for each of its first lines, what has become of that line.
type undoStory struct {
	branch, main [][]string
	// repeated says that main has made one of the branch's edits too.
	repeated bool
}

func newUndoStory(r *rand.Rand) undoStory {
	base := strings.SplitAfter("one\ntwo\nthree\nfour\nfive\nsix\nseven\neight\n", "\n")[:8]
	serial := 0
	edit := func(version []string, line int) {
		serial++
		word := strings.TrimSpace(base[line])
		// A new line in the place of a deleted one is a rewrite, so no line is inserted, and none comes back changed.
		if version[line] != "" {
			version[line] = [...]string{
				"", "", fmt.Sprintf("%d\n", serial), fmt.Sprintf("%s %d\n", word, serial), fmt.Sprintf("%s %d a\n%[1]s %[2]d b\n", word, serial),
			}[r.IntN(5)]
		}
	}
	// next adds a version in which some of the lines are changed.
	next := func(versions [][]string, lines []int, change func([]string, int)) [][]string {
		version := slices.Clone(versions[len(versions)-1])
		for range 1 + r.IntN(3) {
			change(version, lines[r.IntN(len(lines))])
		}
		return append(versions, version)
	}
	order := r.Perm(len(base))
	ours, theirs := order[:4], order[4:]
	s := undoStory{branch: [][]string{base}, main: [][]string{base}, repeated: r.IntN(2) == 0}
	for range 1 + r.IntN(3) {
		s.branch = next(s.branch, ours, edit)
	}
	work := s.branch[1+r.IntN(len(s.branch)-1)]
	s.branch = append(next(s.branch, ours, func(version []string, line int) { version[line] = base[line] }), base)
	for range 1 + r.IntN(2) {
		s.main = next(s.main, theirs, edit)
	}
	if s.repeated {
		line := ours[slices.IndexFunc(ours, func(line int) bool { return work[line] != base[line] })]
		for _, version := range s.main[1+r.IntN(len(s.main)-1):] {
			version[line] = work[line]
		}
	}
	return s
}

// newMoveStory is a branch that edits one function and takes that back. main makes the same edit, in that function or in
// another. One of the two also moves some functions.
func newMoveStory(r *rand.Rand) undoStory {
	const functions = 10
	var base []string
	for i := range functions {
		ending := []string{"", "\tflush()\n"}[r.IntN(2)]
		base = append(base, fmt.Sprintf("func f%d() error {\n\tfirst%[1]d()\n\tsecond%[1]d()\n%s\treturn nil\n}\n\n", i, ending))
	}
	written := []string{"debug()", "return nil", fmt.Sprintf("first%d()", r.IntN(functions)), "if err != nil {\n\t\treturn err\n\t}"}[r.IntN(4)]
	rewrites := r.IntN(3) == 0
	edited := func(i int) []string {
		version, line := slices.Clone(base), fmt.Sprintf("\tsecond%d()\n", i)
		if rewrites {
			version[i] = strings.Replace(version[i], line, "\tif "+line[1:], 1)
		} else {
			version[i] = strings.Replace(version[i], line, "\t"+written+"\n"+line, 1)
		}
		return version
	}
	ours := r.IntN(functions)
	theirs := []int{ours, (ours + 1 + r.IntN(functions-1)) % functions}[r.IntN(2)]
	if written == "return nil" {
		theirs = ours // A diff may take this line for the one that ends a neighbour, and guard then refuses without need.
	}
	s := undoStory{branch: [][]string{base, edited(ours), base}, main: [][]string{base, edited(theirs)}, repeated: ours == theirs}
	moved, start := [][]string{s.branch[1], s.main[1]}[r.IntN(2)], r.IntN(functions-2)
	block := moved[start : start+2+r.IntN(functions-start-1)]
	cut := 1 + r.IntN(len(block)-1)
	copy(block, slices.Concat(block[cut:], block[:cut]))
	return s
}

// nextFile parts the lines of a version that stand in a second file from the others.
const nextFile = "\f"

// newDisplacedStory is a branch that adds a line to one function and takes that back. main adds the same line, to that
// function or to another. One of the two also indents some functions, moves them to a second file, or does both.
func newDisplacedStory(r *rand.Rand) undoStory {
	const functions = 10
	var base []string
	for i := range functions {
		base = append(base, fmt.Sprintf("func f%d() error {\n\tfirst%[1]d()\n\tsecond%[1]d()\n\treturn nil\n}\n\n", i))
	}
	written, after := []string{"debug()", "return nil", "if err != nil {\n\t\treturn err\n\t}"}[r.IntN(3)], r.IntN(2)
	edited := func(i int) []string {
		version := slices.Clone(base)
		version[i] = strings.Join(slices.Insert(strings.SplitAfter(base[i], "\n"), 1+after, "\t"+written+"\n"), "")
		return version
	}
	ours := r.IntN(functions)
	theirs := []int{ours, (ours + 3 + r.IntN(functions-5)) % functions}[r.IntN(2)]
	s := undoStory{branch: [][]string{base, edited(ours), base}, main: [][]string{base, edited(theirs)}, repeated: ours == theirs}
	version, way := []*[]string{&s.branch[1], &s.main[1]}[r.IntN(2)], r.IntN(3)
	start, end := r.IntN(ours+1), ours+1+r.IntN(min(3, functions-ours))
	start = max(start, end-4)
	for i := start; i < end && way != 0; i++ {
		(*version)[i] = "\t" + strings.ReplaceAll(strings.TrimSpace((*version)[i]), "\n", "\n\t") + "\n\n"
	}
	if way != 1 {
		*version = slices.Concat((*version)[:start], (*version)[end:], []string{nextFile}, (*version)[start:end])
	}
	return s
}

// newRelocatedStory is a branch that writes a block, or moves one, and then moves it on. main may pick the first commit
// too, before the squash or after it. All the functions end alike, and are shorter than some blocks.
func newRelocatedStory(r *rand.Rand) undoStory {
	const functions = 8
	var steps []string
	for i := range 1 + r.IntN(8) {
		steps = append(steps, fmt.Sprintf("\tstep%d()\n", i))
	}
	block := strings.Join(steps, "")
	inside := r.IntN(2) == 0
	with := func(places ...int) (version []string) {
		for i := range functions {
			head, tail := fmt.Sprintf("func f%d() error {\n\tif failed {\n\t\tstop()\n\t}\n", i), "\treturn nil\n}\n\n"
			if slices.Contains(places, i) && inside {
				head += block
			} else if slices.Contains(places, i) {
				tail += "func init() {\n" + block + "}\n\n"
			}
			version = append(version, head+tail)
		}
		return version
	}
	first := 1 + r.IntN(3)
	second := first + []int{-1, 1, 2}[r.IntN(3)]
	base := [][]string{with(), with(functions - 1)}[r.IntN(2)]
	mains := [][][]string{{base, with(second)}, {base, with(first), with(first, second)}, {base, with(second), with(first, second)}}
	way := r.IntN(len(mains))
	return undoStory{branch: [][]string{base, with(first), with(second)}, main: mains[way], repeated: way > 0}
}

// write writes both branches for git fast-import. Each ends by adding the same file, which is the squash.
func (s undoStory) write(out *strings.Builder, seed int) {
	commit := func(branch, message, path, text string) {
		fmt.Fprintf(out, "commit refs/heads/%d/%s\ncommitter Dev <dev@example.com> 1600000000 +0000\ndata <<.\n%s\n.\nD %s1\n", seed, branch, message, path)
		for i, part := range strings.Split(text, nextFile) {
			fmt.Fprintf(out, "M 644 inline %s%d\ndata %d\n%s\n", path, i, len(part), part)
		}
	}
	for branch, versions := range map[string][][]string{"main": s.main, "t": s.branch} {
		commit(branch, "base", "f", strings.Join(versions[0], ""))
		for _, version := range versions[1:] {
			commit(branch, branch, "f", strings.Join(version, ""))
		}
		commit(branch, branch, "kept", "kept\n")
	}
}

// TestUndoneLinesAmongOtherEdits has no fixed lines between edits, so a diff joins them.
func TestUndoneLinesAmongOtherEdits(t *testing.T) { tryUndoStories(t, newUndoStory) }

func TestUndoneLinesInMovedBlocks(t *testing.T) { tryUndoStories(t, newMoveStory) }

func TestUndoneLinesInDisplacedBlocks(t *testing.T) { tryUndoStories(t, newDisplacedStory) }

func TestUndoneLinesThatTheBranchHasMovedOn(t *testing.T) { tryUndoStories(t, newRelocatedStory) }

func tryUndoStories(t *testing.T, newStory func(*rand.Rand) undoStory) {
	t.Parallel()
	repo := testrepos.New(t).At("repo")
	repo.Sh("git init -q --template=")
	var all []undoStory
	var input strings.Builder
	for i := range *stories {
		all = append(all, newStory(rand.New(rand.NewPCG(uint64(*firstStory+i), 0))))
		all[i].write(&input, i)
	}
	if result := repo.Feed(input.String(), "git", "fast-import", "--quiet"); result.Status != 0 {
		t.Fatal(result.Output())
	}
	history := gitrepo.Open(repo.Dir, repo.Env)
	defer history.Close()
	refs, err := history.Refs(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	tips := map[string]proof.ID{}
	for _, ref := range refs {
		tips[string(ref.Name)] = ref.ID
	}
	for i, s := range all {
		pair := []proof.Ref{
			{Name: "refs/heads/main", ID: tips[fmt.Sprintf("refs/heads/%d/main", i)]},
			{Name: "refs/heads/t", ID: tips[fmt.Sprintf("refs/heads/%d/t", i)]},
		}
		verdicts, err := proof.Check(t.Context(), history, proof.Side{Place: proof.Clone, Refs: pair}, pair[1:])
		if err != nil {
			t.Fatal(err)
		}
		if proven := verdicts[0].Proof.Contains(); proven == s.repeated {
			t.Errorf("-first-story %d: proven is %t\nbranch %q\nmain   %q", *firstStory+i, proven, s.branch[1:], s.main[1:])
		}
	}
}
