package snapshot

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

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
	names, taken := treeNames(chosen), map[string][]proof.ID{}
	for _, v := range chosen {
		w := Write{Version: v, Dest: v.absolute(), root: sel.To}
		if sel.To != "" {
			w.Dest = filepath.Join(sel.To, names[v.Tree], string(v.Path))
		} else if at, found := git.Locate(string(v.Tree)); found {
			w.root = at.Top
		}
		others := taken[w.Dest]
		// Only a directory of its own has room for a path's other versions.
		if slices.Contains(others, v.Blob) || sel.To == "" && (len(others) > 0 || v.Place.conflict()) {
			continue
		}
		if taken[w.Dest] = append(others, v.Blob); len(others) > 0 {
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
			names[v.Tree], used[name] = name, true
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
	if !w.Place.OnDisk() && slices.ContainsFunc(r.Writes, func(other Write) bool { return within(other.Dest, w.Dest) || within(w.Dest, other.Dest) }) {
		if r.to == "" {
			return
		}
		w.Dest = filepath.Join(r.to, "~"+string(w.Place), strings.TrimPrefix(w.Dest, r.to))
		w.Replaces, err = git.StampOf(w.Dest) != git.Stamp{}, w.check()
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
	if !filepath.IsLocal(string(w.Path)) || !filepath.IsLocal(path) || slices.ContainsFunc(parts, func(part string) bool { return strings.EqualFold(part, ".git") }) {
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

// Apply keeps what it is about to replace, and then writes. Afterwards Writes holds what was written, and Left the rest.
func (r *Recovery) Apply(ctx context.Context) error {
	if r.to != "" {
		// It is as private as the store was, whatever the modes of the directories that the files were in.
		if err := os.MkdirAll(r.to, 0o700); err != nil {
			return err
		}
	}
	unkept := r.keepReplaced(ctx)
	r.Writes = slices.DeleteFunc(r.Writes, func(w Write) bool {
		err := errors.Join(context.Cause(ctx), unkept[w.Dest])
		if err == nil {
			err = r.write(w)
		}
		if err != nil {
			r.Left = append(r.Left, Left{w.Dest, w.From, err})
		}
		return err != nil
	})
	return nil
}

// keepReplaced takes a snapshot of each clone that is written into, and returns the files that are not safe even so.
func (r *Recovery) keepReplaced(ctx context.Context) map[string]error {
	unkept, byTree := map[string]error{}, map[git.Location][]*Write{}
	for i, w := range r.Writes {
		if at, found := git.Locate(filepath.Dir(w.Dest)); found && r.to == "" {
			byTree[at] = append(byTree[at], &r.Writes[i])
		}
	}
	for at, writes := range byTree {
		var dests []string
		for _, w := range writes {
			w.stamp, dests = git.StampOf(w.Dest), append(dests, w.Dest)
		}
		committed := r.store.committed(ctx, at, slices.DeleteFunc(slices.Clone(dests), func(dest string) bool { return r.store.hasCopy(at, dest) }))
		// Where the store cannot be written, as in an agent's sandbox, the hook before this command has kept the work.
		_, err := r.store.Take(ctx, at, Request{filesOnly: true, recovering: true, replaced: slices.DeleteFunc(dests, func(dest string) bool { return committed[dest] })})
		for _, w := range writes {
			if w.stamp.Size > 0 && !committed[w.Dest] && !r.store.hasCopy(at, w.Dest) {
				unkept[w.Dest] = errors.Join(ErrNotKept, err)
			}
		}
	}
	return unkept
}

// committed returns those of the files that checking out HEAD would bring back, byte for byte.
func (s *Store) committed(ctx context.Context, at git.Location, files []string) map[string]bool {
	same := map[string]bool{}
	files = slices.DeleteFunc(slices.Clone(files), func(absolute string) bool { return git.StampOf(absolute).Size == 0 })
	paths := make([]string, len(files))
	for i, absolute := range files {
		paths[i] = strings.TrimPrefix(absolute, at.Top+"/")
	}
	g := s.git.In(at.Top)
	blobs, _ := g.BlobsAtHead(ctx, paths) // What is in doubt is kept.
	for i, blob := range blobs {
		stamp := git.StampOf(files[i])
		if same[files[i]] = blob != "" && hasBytes(files[i], File{Blob: blob, Size: stamp.Size}); blob != "" && !same[files[i]] && stamp.Size <= s.caps.file {
			// A checkout may convert line ends, or run a filter.
			out, err := g.Feed(ctx, nil, "cat-file", "--filters", "--path="+paths[i], string(blob))
			same[files[i]] = err == nil && hasBytes(files[i], File{Blob: blobID(git.HashOf(blob), out.Stdout), Size: int64(len(out.Stdout))})
		}
	}
	return same
}

func (s *Store) hasCopy(at git.Location, absolute string) bool {
	content, err := readContent(absolute, git.StampOf(absolute).Mode, s.caps.file, &bytes.Buffer{})
	return err == nil && slices.ContainsFunc([]git.Hash{git.SHA1, git.SHA256}, func(hash git.Hash) bool {
		_, err := s.dirOf(at.CommonDir).content(File{Blob: blobID(hash, content)})
		return err == nil
	})
}

func (r *Recovery) write(w Write) error {
	content, err := r.store.dirOf(string(w.clone)).content(w.File)
	if err != nil {
		return err
	}
	if err := w.check(); err != nil {
		return err
	}
	// Unlike the check, a root also holds against a link that is made meanwhile.
	root, err := os.OpenRoot(w.root)
	if err != nil {
		return err
	}
	defer root.Close()
	path, _ := filepath.Rel(w.root, w.Dest)
	if err := root.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	// A rename leaves the other names of a hard link alone, and never half a file.
	temp := filepath.Join(filepath.Dir(path), ".guard-"+rand.Text())
	if w.Mode&fs.ModeSymlink != 0 {
		err = root.Symlink(string(content), temp)
	} else if err = root.WriteFile(temp, content, 0o600); err == nil {
		err = root.Chmod(temp, w.Mode.Perm())
	}
	if err == nil && git.StampOf(w.Dest) != w.stamp {
		err = fmt.Errorf("%w: it has just changed", ErrNotKept)
	}
	if err == nil {
		err = root.Rename(temp, path)
	}
	if err != nil {
		_ = root.Remove(temp) // It may never have been made.
	}
	return err
}
