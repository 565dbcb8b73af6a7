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

	"guard.example/guard/internal/git"
)

// This file carries a recovery out.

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
