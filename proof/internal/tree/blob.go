package tree

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash/maphash"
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
			s.sums.Store(id, maphash.String(s.blobs.seed, string(id)))
			return
		}
		s.sums.Store(id, s.blobs.add(id, content))
		visit(id, content)
	})
}

// eachContent calls visit with the content of those of the files that are regular and not too large to read.
func (s *Store) eachContent(ctx context.Context, files []object.File, visit func(id object.ID, content string)) error {
	var unread []object.ID
	for _, id := range list.Distinct(regularIDs(files)) {
		if content, cached := s.blobs.content(id); cached {
			visit(id, content)
		} else {
			unread = append(unread, id)
		}
	}
	return s.readBlobs(ctx, unread, func(id object.ID, content []byte) { visit(id, string(content)) })
}

func (s *Store) contents(ctx context.Context, files ...object.File) (map[object.ID]string, error) {
	contents := make(map[object.ID]string, len(files))
	return contents, s.eachContent(ctx, files, func(id object.ID, content string) { contents[id] = content })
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
func (s *Store) Texts(ctx context.Context, files ...object.File) (texts []string, areText bool, err error) {
	contents, err := s.contents(ctx, files...)
	if err != nil {
		return nil, false, err
	}
	for _, file := range files {
		text, isRead := contents[file.ID]
		if object.Exists(file) && (!isRead || !object.Regular(file) || !lines.IsText(text)) {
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

// Profiles returns the profile of each file. That of a link, a submodule or a blob too large to read is made of its id.
func (s *Store) Profiles(ctx context.Context, files []object.File) ([]lines.Profile, error) {
	profiles, read := make([]lines.Profile, len(files)), map[object.ID]lines.Profile{}
	var unread []object.File
	for i, file := range files {
		profiles[i], _ = s.profiles.Load(file.ID)
		if profiles[i] == nil {
			unread = append(unread, file)
		}
	}
	err := s.eachContent(ctx, unread, func(id object.ID, content string) {
		read[id] = lines.ProfileOf(content)
		s.profiles.Store(id, read[id], len(read[id]))
	})
	for i, file := range files {
		if profile, isRead := read[file.ID]; isRead {
			profiles[i] = profile
		} else if profiles[i] == nil {
			profiles[i] = lines.ProfileOf(string(file.ID))
		}
	}
	return profiles, err
}

// Deltas returns the delta of each change. A link, a submodule or a blob too large to read counts by its id.
func (s *Store) Deltas(ctx context.Context, changes []object.Change) ([]lines.Delta, error) {
	const batch = 32
	deltas := make([]lines.Delta, 0, len(changes))
	for changes := range slices.Chunk(changes, batch) {
		if err := s.ReadSums(ctx, FilesOf(changes)); err != nil {
			return nil, err
		}
		for _, change := range changes {
			delta, err := s.delta(ctx, change)
			if err != nil {
				return nil, err
			}
			deltas = append(deltas, delta)
		}
	}
	return deltas, nil
}

func (s *Store) delta(ctx context.Context, c object.Change) (lines.Delta, error) {
	isBlob := func(file object.File) bool { return object.Regular(file) || !object.Exists(file) }
	if old, new, cached := s.blobs.unshared(c.Old.ID, c.New.ID); cached && isBlob(c.Old) && isBlob(c.New) {
		return lines.DeltaOf(old, new), nil
	}
	contents, err := s.contents(ctx, c.Old, c.New)
	contentOrID := func(id object.ID) string {
		if content, isRead := contents[id]; isRead {
			return content
		}
		return string(id)
	}
	return lines.DeltaOf(contentOrID(c.Old.ID), contentOrID(c.New.ID)), err
}

// NetDelta adds up the deltas of some changes, so that a line which only moves to another file is no change.
func (s *Store) NetDelta(ctx context.Context, changes []object.Change) (lines.Delta, error) {
	deltas, err := s.Deltas(ctx, changes)
	if len(deltas) == 1 {
		return deltas[0], err
	}
	net := lines.Delta{}
	for _, delta := range deltas {
		for chunk, count := range delta {
			net[chunk] += count
			if net[chunk] == 0 {
				delete(net, chunk)
			}
		}
	}
	return net, err
}

// FilesOf returns the old and the new file of each change.
func FilesOf(changes []object.Change) []object.File {
	files := make([]object.File, 0, 2*len(changes))
	for _, c := range changes {
		files = append(files, c.Old, c.New)
	}
	return files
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
