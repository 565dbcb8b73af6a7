package soak

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/objfile"
)

// signature is who made a commit, and when.
type signature struct {
	name string
	date int64
}

func address(name string) string { return name + "@example.com" }

func (s signature) String() string {
	return fmt.Sprintf("%s <%s> %d +0000", s.name, address(s.name), s.date)
}

// header is what a commit has besides its tree and its parents.
type header struct {
	author, committer signature
	subject           string
}

// now is a second of its own for each step, so that no two steps make the same object.
func (m *model) now() int64 { return m.epoch + int64(m.steps) }

// fresh is the header of new work.
func (m *model) fresh(name string) header {
	return header{signature{name, m.now()}, signature{name, m.now()}, fmt.Sprint("step ", m.steps)}
}

// recommitted is the header that an amend, a rebase or a cherry-pick gives.
func (m *model) recommitted(c *commit, name string) header {
	h := m.headers[c]
	h.committer = signature{name, m.now()}
	return h
}

// sign gives a commit its header and its id. Where git makes the commit, it must come to the same id, which holds
// the model's merges against git's.
func (m *model) sign(c *commit, h header) *commit {
	m.headers[c] = h
	objects := m.encode(c)
	c.ID = objects[len(objects)-1].id().String()
	m.commits[c.ID] = c
	return c
}

type gitObject struct {
	kind    plumbing.ObjectType
	content string
}

func (o gitObject) id() plumbing.Hash { return plumbing.ComputeHash(o.kind, []byte(o.content)) }

// encode returns the blobs and trees of a commit, and then the commit. Every file is one directory deep.
func (m *model) encode(c *commit) []gitObject {
	var objects []gitObject
	entry := func(mode, name string, o gitObject) string {
		objects = append(objects, o)
		id := o.id()
		return mode + " " + name + "\x00" + string(id[:])
	}
	var root, files strings.Builder
	entries := c.Tree.Entries()
	for i, e := range entries {
		files.WriteString(entry(e.Mode, path.Base(e.Path), gitObject{plumbing.BlobObject, e.Content}))
		if dir := path.Dir(e.Path); i+1 == len(entries) || path.Dir(entries[i+1].Path) != dir {
			root.WriteString(entry("40000", dir, gitObject{plumbing.TreeObject, files.String()}))
			files.Reset()
		}
	}
	tree, h := gitObject{plumbing.TreeObject, root.String()}, m.headers[c]
	var text strings.Builder
	fmt.Fprintln(&text, "tree", tree.id())
	for _, parent := range c.Parents {
		fmt.Fprintln(&text, "parent", parent.ID)
	}
	fmt.Fprintf(&text, "author %s\ncommitter %s\n\n%s\n", h.author, h.committer, h.subject)
	return append(objects, tree, gitObject{plumbing.CommitObject, text.String()})
}

// store writes the commits of this step into a git directory.
func (m *model) store(gitDir string, tip *commit) error {
	for ; m.headers[tip].committer.date == m.now(); tip = tip.Parents[0] {
		for _, o := range m.encode(tip) {
			if err := o.store(gitDir); err != nil {
				return err
			}
		}
	}
	return nil
}

func (o gitObject) store(gitDir string) error {
	id := o.id().String()
	name := filepath.Join(gitDir, "objects", id[:2], id[2:])
	if _, err := os.Stat(name); err == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	w := objfile.NewWriter(file)
	if err = w.WriteHeader(o.kind, int64(len(o.content))); err == nil {
		_, err = io.WriteString(w, o.content)
	}
	return errors.Join(err, w.Close(), file.Close())
}
