package oracle

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// part is what can be changed of a file without changing the rest.
type part int

const (
	directory part = iota
	name
	mode
	firstLine
	parts = firstLine + 3
)

func (p part) String() string {
	if p >= firstLine {
		return fmt.Sprint("line ", int(p-firstLine))
	}
	return [...]string{"directory", "name", "mode"}[p]
}

const (
	regular    = "100644"
	executable = "100755"
)

// fileID is the identity of a file. No two files ever have the same name.
type fileID int

// file is the value of each part. The zero value is an absent file.
type file [parts]string

func (f file) exists() bool { return f[name] != "" }

func (f file) path() string { return f[directory] + "/" + f[name] }

// at returns the file as it would be at the path of another.
func (f file) at(other file) file {
	f[directory], f[name] = other[directory], other[name]
	return f
}

// Tree is the files of a commit. It is never changed once a commit has it.
type Tree map[fileID]file

func (t Tree) set(id fileID, f file) {
	t[id] = f
	if !f.exists() {
		delete(t, id)
	}
}

func (t Tree) hasDirectory(dir string) bool {
	for _, f := range t {
		if f[directory] == dir {
			return true
		}
	}
	return false
}

// differing returns, in order, the files that two trees do not have alike.
func differing(a, b Tree) []fileID {
	var ids []fileID
	for id, f := range a {
		if b[id] != f {
			ids = append(ids, id)
		}
	}
	for id := range b {
		if !a[id].exists() {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

// change is a new value of one part. Adding or deleting a file changes all of its parts.
type change struct {
	id    fileID
	part  part
	value string
}

func (t Tree) holds(c change) bool { return t[c.id][c.part] == c.value }

func changes(from, to Tree) []change {
	var list []change
	for _, id := range differing(from, to) {
		list = append(list, fileChanges(id, from[id], to[id])...)
	}
	return list
}

func fileChanges(id fileID, from, to file) []change {
	var list []change
	for p := range parts {
		if from[p] != to[p] {
			list = append(list, change{id, p, to[p]})
		}
	}
	return list
}

// Entry is a file as git stores it.
type Entry struct{ Path, Mode, Content string }

// Executable reports whether the file has the run bit.
func (e Entry) Executable() bool { return e.Mode == executable }

// Entries returns the files, sorted by path.
//
// Most of a file is text that never changes and that no other file has. So git finds just the renames that were
// made, and edits of two lines never conflict.
func (t Tree) Entries() []Entry {
	var entries []Entry
	for _, id := range slices.Sorted(maps.Keys(t)) {
		var text strings.Builder
		for p := firstLine; p < parts; p++ {
			fmt.Fprintf(&text, "this stands above %s of file %d\n%[2]d, %[1]s: %[3]s\nthis stands below %[1]s of file %[2]d\n",
				p, id, t[id][p])
		}
		entries = append(entries, Entry{t[id].path(), t[id][mode], text.String()})
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return entries
}
