package snapshot

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// How many files are compared by their lines, and how large each may be.
const mostCompared, largestCompared = 100, 1 << 20

// hasEditsOf reports whether a work tree has what a tip does to the lines of some files, among other edits. That is how
// a stash is left that was applied to a newer commit, or whose conflicts were resolved.
func hasEditsOf(ctx context.Context, repo *git.Repo, tree Tree, t tip, changed map[string]proof.ID) bool {
	base := tree.Head
	if t.name() == git.Stash {
		base = t.ID + "^1"
	}
	if base == "" || len(changed) > mostCompared {
		return false
	}
	var names []proof.ID
	var onDisk [][]byte
	for path, blob := range changed {
		absolute := tree.Absolute(Path(path))
		content, err := readContent(absolute, git.StampOf(absolute).Mode, largestCompared, &bytes.Buffer{})
		if err != nil || strings.ContainsAny(path, "\r\n") {
			return false
		}
		names, onDisk = append(names, base+":"+proof.ID(path), blob), append(onDisk, content)
	}
	if sizes, err := repo.Sizes(ctx, names); err != nil || slices.Max(sizes) > largestCompared {
		return false
	}
	objects, err := repo.ReadObjects(ctx, names...)
	for i := 0; i < len(onDisk) && err == nil; i++ {
		if !hasEdit(onDisk[i], objects[2*i].Content, objects[2*i+1].Content) {
			return false
		}
	}
	return err == nil
}

// hasEdit reports whether some content lacks the lines that new removes from old, and has those that it adds or moves:
// each beside one of its neighbours, since a resolved conflict may have taken the other.
func hasEdit(content, old, new []byte) bool {
	now, before, after := tallyOf(content), tallyOf(old), tallyOf(new)
	for i := 1; i+1 < len(after.lines); i++ {
		line, above, below := after.lines[i], [2]string(after.lines[i-1:]), [2]string(after.lines[i:])
		isAdded, isPlaced := after.counts[line] > before.counts[line], !before.pairs[above] && !before.pairs[below]
		if isAdded && now.counts[line] < after.counts[line] || isPlaced && !now.pairs[above] && !now.pairs[below] {
			return false
		}
	}
	for line, count := range before.counts {
		if count > after.counts[line] && now.counts[line] > after.counts[line] {
			return false
		}
	}
	return !maps.Equal(before.counts, after.counts) // None of this need show a block that has only moved.
}

// tally is the lines of a file without their ends, how often it has each, and which follow each other.
type tally struct {
	lines  []string
	counts map[string]int
	pairs  map[[2]string]bool
}

func tallyOf(content []byte) tally {
	const edge = "\n" // It stands before the first line and after the last, and is like no other.
	t := tally{[]string{edge}, map[string]int{}, map[[2]string]bool{}}
	for line := range strings.Lines(string(content)) {
		t.lines = append(t.lines, strings.TrimRight(line, "\r\n"))
	}
	t.lines = append(t.lines, edge)
	for i, line := range t.lines[1:] {
		t.counts[line]++
		t.pairs[[2]string{t.lines[i], line}] = true
	}
	return t
}
