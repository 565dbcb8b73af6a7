package snapshot

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"guard.example/guard/internal/fspath"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/state"
	"guard.example/guard/proof"
)

// oneCall is the time within which losses in different clones are taken to have one cause.
const oneCall = 2 * time.Second

// Selection says what to recover. Its paths are absolute, with the symbolic links above them resolved.
type Selection struct {
	From  ID
	Paths []string
	// Vanished narrows From to the files that vanished after that snapshot.
	Vanished bool
	// To, if set, is a directory that takes the files in place of their work trees.
	To string
}

// Recovery is the plan to bring files back.
type Recovery struct {
	Writes []Write
	// Left are the files that cannot be written where they belong.
	Left []Left
	// InPlace counts those that are there already.
	InPlace int
	// Staged are the index's versions that have vanished too, and that the work tree has no place for.
	Staged []Write

	store *Store
	to    string
}

// Write is one file to be written.
type Write struct {
	Version
	// Dest is absolute, and lies under root. Replaces says that a file is there.
	Dest     string
	Replaces bool
	root     string
	// stamp is that of what is there, when it was last known to be kept.
	stamp git.Stamp
}

// Left is a file that is not written.
type Left struct {
	Dest string
	From ID
	Why  error
}

// Why a file is not written.
var (
	ErrNoWorkTree = errors.New("its work tree is gone")
	ErrInTheWay   = errors.New("is in the way")
	ErrNotKept    = errors.New("what is there now cannot be kept")
)

// PlanRecovery writes nothing.
func (s Scope) PlanRecovery(ctx context.Context, sel Selection) (*Recovery, error) {
	chosen, err := s.choose(ctx, sel)
	if err != nil {
		return nil, err
	}
	r := &Recovery{store: s.store, to: sel.To}
	names := treeNames(chosen)
	taken := map[string][]proof.ID{}
	for _, v := range chosen {
		w := Write{Version: v, Dest: v.absolute(), root: sel.To}
		if sel.To != "" {
			w.Dest = filepath.Join(sel.To, names[v.Tree], string(v.Path))
		} else if at, found := git.Locate(string(v.Tree)); found {
			w.root = at.Top
		}
		others := taken[w.Dest]
		if slices.Contains(others, v.Blob) {
			continue
		}
		// Only a directory of its own has room for a path's other versions.
		if sel.To == "" && (len(others) > 0 || v.Place.conflict()) {
			if v.Place == Staged && v.vanished {
				r.Staged = append(r.Staged, w)
			}
			continue
		}
		taken[w.Dest] = append(others, v.Blob)
		if len(others) > 0 {
			w.Dest += "~" + string(v.Place)
		}
		r.plan(w)
	}
	return r, nil
}

// treeNames gives each work tree a directory of its own, if there are several.
func treeNames(versions []Version) map[Path]string {
	names, used := map[Path]string{}, map[string]bool{}
	for _, v := range versions {
		if _, named := names[v.Tree]; !named {
			name := filepath.Base(string(v.Tree))
			if used[name] {
				name += "-" + state.Name(string(v.Tree))[:6]
			}
			names[v.Tree] = name
			used[name] = true
		}
	}
	if len(names) == 1 {
		return nil
	}
	return names
}

func (r *Recovery) plan(w Write) {
	w.stamp = git.StampOf(w.Dest)
	w.Replaces = w.stamp != git.Stamp{}
	err := w.check()
	// A path may have been a file in the index and a directory on the disk, or the reverse.
	overlaps := func(other Write) bool { return fspath.Within(other.Dest, w.Dest) || fspath.Within(w.Dest, other.Dest) }
	if !w.Place.OnDisk() && slices.ContainsFunc(r.Writes, overlaps) {
		if r.to == "" {
			return
		}
		w.Dest = filepath.Join(r.to, "~"+string(w.Place), strings.TrimPrefix(w.Dest, r.to))
		w.Replaces = git.StampOf(w.Dest) != git.Stamp{}
		err = w.check()
	}
	switch {
	case err == nil && w.inPlace(w.Dest):
		r.InPlace++
		return
	case err == nil && w.Replaces && r.to != "":
		err = fmt.Errorf("a file %w", ErrInTheWay)
	}
	if err != nil {
		r.Left = append(r.Left, Left{w.Dest, w.From, err})
		return
	}
	r.Writes = append(r.Writes, w)
}

// check holds a write to its root. It may go through no symbolic link, since that could lead into a git directory.
func (w Write) check() error {
	if w.root == "" {
		return ErrNoWorkTree
	}
	path, _ := filepath.Rel(w.root, w.Dest)
	parts := strings.Split(path, "/")
	inGitDir := slices.ContainsFunc(parts, func(part string) bool { return strings.EqualFold(part, ".git") })
	if !filepath.IsLocal(string(w.Path)) || !filepath.IsLocal(path) || inGitDir {
		return errors.New("its path leads out of the work tree")
	}
	for i := range parts {
		above := filepath.Join(w.root, filepath.Join(parts[:i+1]...))
		info, err := os.Lstat(above)
		switch last := i == len(parts)-1; {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case last && !hasContent(info.Mode()), !last && !info.IsDir():
			return fmt.Errorf("%s %w", Path(above), ErrInTheWay)
		}
	}
	return nil
}

// Obstructed reports whether something is in the way of one of the files, such as a directory that has taken its place.
func (t Tree) Obstructed() bool {
	return slices.ContainsFunc(t.Files, func(f File) bool {
		return errors.Is(Write{Version: Version{File: f}, Dest: t.Absolute(f.Path), root: string(t.Path)}.check(), ErrInTheWay)
	})
}
