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

// maxCompared is the size above which a file is not compared by its lines.
const maxCompared = 1 << 20

// hasEditsOf reports whether a work tree has what a tip does to the lines of some files, among other edits. That is how
// a stash is left that was applied to a newer commit, or whose conflicts were resolved.
func hasEditsOf(ctx context.Context, repo *git.Repo, tree Tree, t tip, changed map[string]proof.ID) bool {
	base := tree.Head
	if t.name() == git.Stash {
		base = t.ID + "^1"
	}
	var names []proof.ID
	var onDisk [][]byte
	for path, blob := range changed {
		absolute := tree.Absolute(Path(path))
		content, err := readContent(absolute, git.StampOf(absolute).Mode, maxCompared, &bytes.Buffer{})
		if err != nil || base == "" || len(changed) > maxNamed || strings.ContainsAny(path, "\r\n") {
			return false
		}
		names, onDisk = append(names, base+":"+proof.ID(path), blob), append(onDisk, content)
	}
	if sizes, err := repo.Sizes(ctx, names); err != nil || slices.Max(sizes) > maxCompared {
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

// hasEdit reports whether some content has the lines that new adds to old, and lacks those that it removes.
func hasEdit(content, old, new []byte) bool {
	now, before, after := countLines(content), countLines(old), countLines(new)
	for line, count := range after {
		if count > before[line] && now[line] < count {
			return false
		}
	}
	for line, count := range before {
		if count > after[line] && now[line] > after[line] {
			return false
		}
	}
	return !maps.Equal(before, after) // Counts cannot show an edit that only reorders lines.
}

func countLines(content []byte) map[string]int {
	counts := map[string]int{}
	for line := range strings.Lines(string(content)) {
		counts[strings.TrimRight(line, "\r\n")]++
	}
	return counts
}
