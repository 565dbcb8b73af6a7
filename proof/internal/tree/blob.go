package tree

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"guard.example/guard/proof/internal/lines"
	"guard.example/guard/proof/internal/list"
	"guard.example/guard/proof/internal/object"
)

// readBlobs asks the source for blobs, and calls visit with each that is not too large to read. visit must not keep it.
func (s *Store) readBlobs(ctx context.Context, ids []object.ID, visit func(id object.ID, content []byte)) error {
	if len(ids) == 0 {
		return nil
	}
	return s.source.Blobs(ctx, list.Distinct(ids), func(id object.ID, content []byte) {
		if content == nil {
			s.sums.Store(id, lines.Sum(chunksOfID(id)))
			return
		}
		s.sums.Store(id, s.blobs.add(id, content))
		visit(id, content)
	})
}

func regularIDs(files []object.File) []object.ID {
	ids := make([]object.ID, 0, len(files))
	for _, file := range files {
		if object.Regular(file) {
			ids = append(ids, file.ID)
		}
	}
	return ids
}

// Texts returns the content of each file, and reports whether all are text that can be merged by lines.
// An absent file is empty.
func (s *Store) Texts(ctx context.Context, files ...object.File) (texts []lines.Text, areText bool, err error) {
	known := make(map[object.ID]lines.Text, len(files))
	var unread []object.ID
	for _, id := range list.Distinct(regularIDs(files)) {
		if text, cached := s.blobs.text(id); cached {
			known[id] = text
		} else {
			unread = append(unread, id)
		}
	}
	if err := s.readBlobs(ctx, unread, func(id object.ID, content []byte) { known[id] = lines.Split(string(content)) }); err != nil {
		return nil, false, err
	}
	for _, file := range files {
		text, isRead := known[file.ID]
		if object.Exists(file) && (!isRead || !object.Regular(file) || text.IsBinary()) {
			return nil, false, nil
		}
		texts = append(texts, text)
	}
	return texts, true, nil
}

// ReadSums reads in one batch the regular files that have never been read, so that their sums are known.
func (s *Store) ReadSums(ctx context.Context, files []object.File) error {
	unread := slices.DeleteFunc(regularIDs(files), func(id object.ID) bool {
		_, known := s.sums.Load(id)
		return known
	})
	return s.readBlobs(ctx, unread, func(object.ID, []byte) {})
}

// Fingerprint is the same for the same edit of a file, whatever else the file holds. Its sums must have been read.
func (s *Store) Fingerprint(c object.Change) uint64 {
	before, _ := s.sums.Load(c.Old.ID)
	after, _ := s.sums.Load(c.New.ID)
	return after - before
}

// FilesOf returns the old and the new file of each change.
func FilesOf(changes []object.Change) []object.File {
	files := make([]object.File, 0, 2*len(changes))
	for _, c := range changes {
		files = append(files, c.Old, c.New)
	}
	return files
}

// PathsOf returns the path of each change.
func PathsOf(changes []object.Change) []object.Path {
	paths := make([]object.Path, len(changes))
	for i, c := range changes {
		paths[i] = c.Path
	}
	return paths
}

// blobID returns the id that git would give a text. like is any id of the repository.
func blobID(text string, like object.ID) object.ID {
	digest := sha1.New()
	if len(like) == hex.EncodedLen(sha256.Size) {
		digest = sha256.New()
	}
	fmt.Fprintf(digest, "blob %d\x00%s", len(text), text)
	return object.ID(hex.EncodeToString(digest.Sum(nil)))
}
