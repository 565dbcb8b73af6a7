package snapshot

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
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
		maps.Copy(unkept, r.store.keepBeforeWriting(ctx, at, writes))
	}
	return unkept
}

// occupant is a file that is about to be written over.
type occupant struct {
	absolute string
	size     int64
	// blob reads and hashes it, once. It is zero if the file cannot be read.
	blob func() proof.ID
	// copied says that the store has it, and committed that checking out HEAD would bring it back, byte for byte.
	copied, committed bool
}

func newOccupant(absolute string, stamp git.Stamp, hash git.Hash) occupant {
	return occupant{absolute: absolute, size: stamp.Size, blob: sync.OnceValue(func() proof.ID {
		content, err := readContent(absolute, stamp.Mode, stamp.Size, &bytes.Buffer{})
		if err != nil {
			return ""
		}
		return blobID(hash, content)
	})}
}

func (s *Store) keepBeforeWriting(ctx context.Context, at git.Location, writes []*Write) map[string]error {
	dir := s.dirOf(at.CommonDir)
	last, _ := readJSON[latest](dir, latestFile) // Without it the hash is a guess. A wrong one finds no copy, and so replaces nothing.
	var occupants []occupant
	for _, w := range writes {
		w.stamp = git.StampOf(w.Dest)
		if w.stamp.Size > 0 {
			o := newOccupant(w.Dest, w.stamp, cmp.Or(last.Layout.Hash, git.HashOf(w.Blob)))
			o.copied = s.hasCopy(dir, o)
			occupants = append(occupants, o)
		}
	}
	s.markCommitted(ctx, at, occupants)
	occupants = slices.DeleteFunc(occupants, func(o occupant) bool { return o.committed })
	request := Request{purpose: forRecovery}
	for _, o := range occupants {
		request.replaced = append(request.replaced, o.absolute)
	}
	// Where the store cannot be written, as in an agent's sandbox, the hook before this command has kept the work.
	_, err := s.Take(ctx, at, request)
	unkept := map[string]error{}
	for _, o := range occupants {
		stillCopied := o.copied && dir.has(File{Blob: o.blob(), Size: o.size}) // A full store may have been cleared meanwhile.
		if !stillCopied && !s.hasCopy(dir, o) {
			unkept[o.absolute] = errors.Join(ErrNotKept, err)
		}
	}
	return unkept
}

// markCommitted looks only at the files that have no copy.
func (s *Store) markCommitted(ctx context.Context, at git.Location, occupants []occupant) {
	var asked []*occupant
	var paths []string
	for i, o := range occupants {
		if !o.copied {
			asked = append(asked, &occupants[i])
			paths = append(paths, strings.TrimPrefix(o.absolute, at.Top+"/"))
		}
	}
	g := s.git.In(at.Top)
	blobs, _ := g.BlobsAtHead(ctx, paths) // What is in doubt is kept.
	for i, blob := range blobs {
		o := asked[i]
		o.committed = blob != "" && o.blob() == blob
		if blob != "" && !o.committed && o.size <= s.caps.file {
			// A checkout may convert line ends, or run a filter.
			out, err := g.Feed(ctx, nil, "cat-file", "--filters", "--path="+paths[i], string(blob))
			o.committed = err == nil && o.blob() == blobID(git.HashOf(blob), out.Stdout)
		}
	}
}

func (s *Store) hasCopy(dir cloneDir, o occupant) bool {
	if o.size > s.caps.file || o.blob() == "" {
		return false
	}
	_, err := dir.content(File{Blob: o.blob()})
	return err == nil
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
