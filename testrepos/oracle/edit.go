package oracle

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
)

// Author makes up edits. All that it does follows from its source of random numbers.
type Author struct {
	random *rand.Rand
	// markers counts those that have been used.
	markers int
}

// NewAuthor returns the author of a new history, and its root.
func NewAuthor(random *rand.Rand, files int) (*Author, *Commit) {
	a, tree := &Author{random: random}, Tree{}
	for i := range files {
		a.newFile(tree, fmt.Sprint("dir", i%2))
	}
	return a, NewCommit("root", tree)
}

func oneOf[T any](a *Author, choices ...T) T { return choices[a.random.IntN(len(choices))] }

func (a *Author) marker(prefix string) string {
	a.markers++
	return fmt.Sprint(prefix, a.markers)
}

// edit changes a tree, at or near one of its files.
type edit func(a *Author, tree Tree, id fileID)

// edits has each kind as often as it should come.
var edits = []edit{
	(*Author).editLine, (*Author).editLine, (*Author).editLine, (*Author).editLine, (*Author).editLine, (*Author).editLine,
	(*Author).addFile, (*Author).addFile, (*Author).deleteFile, (*Author).flipMode,
	(*Author).renameFile, (*Author).renameFile, (*Author).moveFile, (*Author).renameDirectory,
}

// Edit returns the tree with one edit of any kind.
func (a *Author) Edit(tree Tree) Tree { return a.apply(oneOf(a, edits...), tree, len(tree)) }

// apply makes an edit at one of the newest files. The fewer those are, the more often two edits meet.
func (a *Author) apply(e edit, tree Tree, newest int) Tree {
	ids, edited := slices.Sorted(maps.Keys(tree)), maps.Clone(tree)
	if len(ids) == 0 {
		a.newFile(edited, a.marker("dir"))
	} else {
		e(a, edited, oneOf(a, ids[max(0, len(ids)-newest):]...))
	}
	return edited
}

// Revise returns the tree of a commit with some of its work written differently.
func (a *Author) Revise(c *Commit) Tree {
	before := c.Parents[0].Tree
	lines := slices.DeleteFunc(changes(before, c.Tree), func(c change) bool { return c.part < firstLine || c.value == "" })
	if len(lines) == 0 {
		return a.Edit(before)
	}
	line, tree := oneOf(a, lines...), maps.Clone(c.Tree)
	tree.setPart(line.id, line.part, a.marker("m"))
	return tree
}

// LeaveOut returns the tree without one of the ways in which it differs from an earlier one.
func (a *Author) LeaveOut(before, after Tree) Tree {
	made, tree := changes(before, after), maps.Clone(after)
	if len(made) == 0 {
		return tree
	}
	if c := oneOf(a, made...); before[c.id].exists() && after[c.id].exists() {
		tree.setPart(c.id, c.part, before[c.id][c.part])
	} else {
		tree.set(c.id, before[c.id])
	}
	return tree
}

// Resolve returns the tree of a merge in which each conflict is settled for one of the parents.
func (a *Author) Resolve(parents ...*Commit) Tree {
	m := Merge(parents...)
	for _, id := range m.conflicts {
		m.Tree.set(id, oneOf(a, parents...).Tree[id])
	}
	return m.Tree
}

func (t Tree) setPart(id fileID, p part, value string) {
	f := t[id]
	f[p] = value
	t[id] = f
}

func (a *Author) newFile(tree Tree, dir string) {
	f := file{directory: dir, name: a.marker("f"), mode: regular}
	for p := firstLine; p < parts; p++ {
		f[p] = f[name]
	}
	tree[fileID(a.markers)] = f
}

func (a *Author) addFile(tree Tree, beside fileID) { a.newFile(tree, tree[beside][directory]) }

func (*Author) deleteFile(tree Tree, id fileID) { delete(tree, id) }

func (a *Author) editLine(tree Tree, id fileID) {
	tree.setPart(id, firstLine+part(a.random.IntN(int(parts-firstLine))), a.marker("m"))
}

func (*Author) flipMode(tree Tree, id fileID) {
	tree.setPart(id, mode, map[string]string{regular: executable, executable: regular}[tree[id][mode]])
}

func (a *Author) renameFile(tree Tree, id fileID) { tree.setPart(id, name, a.marker("f")) }

func (a *Author) moveFile(tree Tree, id fileID) {
	dir := tree[oneOf(a, slices.Sorted(maps.Keys(tree))...)][directory]
	if dir == tree[id][directory] {
		dir = a.marker("dir")
	}
	tree.setPart(id, directory, dir)
}

func (a *Author) renameDirectory(tree Tree, of fileID) {
	from, to := tree[of][directory], a.marker("dir")
	for id, f := range tree {
		if f[directory] == from {
			tree.setPart(id, directory, to)
		}
	}
}
