package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// indexCopy is a work tree's index without the flags that hide changes. git may refresh it as it likes.
type indexCopy struct {
	tree WorkTree
	dir  string
}

func (c indexCopy) path() string { return filepath.Join(c.dir, "index") }

// notesPath names the file that says what was found in the index, and which index it was. NULs part its fields.
func (c indexCopy) notesPath() string { return filepath.Join(c.dir, "notes") }

// The first byte of a note that names a path.
const submoduleNote, absentNote = "m", "a"

// maxAbsent is how many missing skip-worktree files are watched for. More mean a sparse checkout, and there git 2.36
// and later do the watching.
const maxAbsent = 1000

func (c indexCopy) discard() { _ = os.Remove(c.notesPath()) }

// renew copies the index unless the copy is current, and returns the paths of the submodules.
func (c indexCopy) renew(ctx context.Context, g Git) ([]string, error) {
	_ = os.Remove(c.path() + ".lock") // Only a git that was killed can have left one.
	original := filepath.Join(c.tree.GitDir, "index")
	stamp := fmt.Sprint(StampOf(original))
	stored, _ := os.ReadFile(c.notesPath())
	notes := strings.Split(string(stored), "\x00")
	// The stamp comes last, so a torn file is never current.
	if notes[len(notes)-1] == stamp && !slices.ContainsFunc(noted(notes, absentNote), c.tree.has) {
		return noted(notes, submoduleNote), nil
	}
	c.discard()
	if err := c.copyFrom(original); err != nil {
		return nil, err
	}
	notes, err := c.clearFlags(ctx, g)
	if err != nil {
		return nil, err
	}
	return noted(notes, submoduleNote), os.WriteFile(c.notesPath(), []byte(strings.Join(append(notes, stamp), "\x00")), 0o600)
}

func noted(notes []string, kind string) (paths []string) {
	for _, note := range notes {
		if path, ok := strings.CutPrefix(note, kind); ok {
			paths = append(paths, path)
		}
	}
	return paths
}

func (c indexCopy) copyFrom(original string) error {
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return err
	}
	from, err := os.Open(original)
	if errors.Is(err, fs.ErrNotExist) {
		return os.RemoveAll(c.path()) // Nothing has been added yet.
	}
	if err != nil {
		return err
	}
	defer from.Close()
	info, err := from.Stat()
	if err != nil {
		return err
	}
	to, err := os.OpenFile(c.path(), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	// git distrusts the entries that are as new as the index, since their files may have changed within the same tick.
	return errors.Join(err, to.Close(), os.Chtimes(c.path(), info.ModTime(), info.ModTime()))
}

// clearFlags takes assume-unchanged from every entry, and skip-worktree from those whose files are there.
func (c indexCopy) clearFlags(ctx context.Context, g Git) (notes []string, _ error) {
	out, err := g.Feed(ctx, nil, "ls-files", "-v", "--stage", "-z")
	if err != nil {
		return nil, err
	}
	var absent []string
	hidden := map[string][]byte{}
	for entry := range strings.SplitSeq(string(out.Stdout), "\x00") {
		fields, path, _ := strings.Cut(entry, "\t")
		tag, fields, _ := strings.Cut(fields, " ")
		if strings.HasPrefix(fields, string(Gitlink)) {
			notes = append(notes, submoduleNote+path)
		}
		if tag == "h" || tag == "s" {
			hidden["--no-assume-unchanged"] = append(hidden["--no-assume-unchanged"], path+"\x00"...)
		}
		switch {
		case tag != "S" && tag != "s":
		case c.tree.has(path):
			hidden["--no-skip-worktree"] = append(hidden["--no-skip-worktree"], path+"\x00"...)
		default:
			absent = append(absent, absentNote+path)
		}
	}
	// update-index heeds only one of these flags in a run.
	for flag, paths := range hidden {
		if _, err := g.Feed(ctx, paths, "update-index", flag, "-z", "--stdin"); err != nil {
			return nil, err
		}
	}
	if len(absent) <= maxAbsent {
		notes = append(notes, absent...)
	}
	return notes, nil
}
