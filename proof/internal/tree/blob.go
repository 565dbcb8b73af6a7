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

// Read calls visit with the content of each blob, or with nil if that is too large to read. visit must not keep it.
func (s *Store) Read(ctx context.Context, ids []object.ID, visit func(object.ID, []byte)) error {
	var stored []object.ID
	for _, id := range list.Distinct(ids) {
		if text, inMemory := s.merged[id]; inMemory {
			visit(id, []byte(text))
		} else {
			stored = append(stored, id)
		}
	}
	return s.source.Blobs(ctx, stored, visit)
}

func regularIDs(files []object.File) []object.ID {
	var ids []object.ID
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
	if s.textBytes > mostTextBytes {
		s.textBytes = 0
		clear(s.texts)
	}
	unread := slices.DeleteFunc(regularIDs(files), func(id object.ID) bool { return s.texts[id] != "" })
	err = s.Read(ctx, unread, func(id object.ID, content []byte) {
		if content != nil && lines.IsText(content) {
			s.texts[id], s.textBytes = string(content), s.textBytes+len(content)
		}
	})
	for _, file := range files {
		text, isText := s.texts[file.ID]
		if object.Exists(file) && (!isText || !object.Regular(file)) || err != nil {
			return nil, false, err
		}
		texts = append(texts, text)
	}
	return texts, true, nil
}

// What is remembered of blobs is bounded. A chunk takes four bytes.
const (
	mostTextBytes = 4 << 20
	mostChunks    = 4 << 20
)

// Profiles returns the profile of each file. That of a link, a submodule or a blob too large to read is made of its id.
func (s *Store) Profiles(ctx context.Context, files []object.File) ([]lines.Profile, error) {
	if s.profiled > mostChunks {
		s.profiled = 0
		clear(s.profiles)
	}
	var unread []object.File
	for _, file := range files {
		if _, known := s.profiles[file.ID]; !known {
			unread = append(unread, file)
		}
	}
	err := s.Read(ctx, regularIDs(unread), func(id object.ID, content []byte) {
		if content != nil {
			s.profiles[id] = lines.ProfileOf(content)
			s.profiled += len(s.profiles[id])
		}
	})
	profiles := make([]lines.Profile, len(files))
	for i, file := range files {
		if profiles[i] = s.profiles[file.ID]; profiles[i] == nil {
			profiles[i] = lines.ProfileOf([]byte(file.ID))
		}
	}
	return profiles, err
}

// Deltas returns the delta of each change. A link, a submodule or a blob too large to read counts by its id.
func (s *Store) Deltas(ctx context.Context, changes []object.Change) ([]lines.Delta, error) {
	const batch = 32
	key := func(c object.Change) [2]object.ID { return [...]object.ID{c.Old.ID, c.New.ID} }
	unread := slices.DeleteFunc(slices.Clone(changes), func(c object.Change) bool { return s.deltas[key(c)] != nil })
	for changes := range slices.Chunk(unread, batch) {
		var files []object.File
		contents := map[object.ID][]byte{}
		for _, c := range changes {
			files, contents[c.Old.ID], contents[c.New.ID] = append(files, c.Old, c.New), []byte(c.Old.ID), []byte(c.New.ID)
		}
		err := s.Read(ctx, regularIDs(files), func(id object.ID, content []byte) {
			if content != nil {
				contents[id] = slices.Clone(content)
			}
		})
		if err != nil {
			return nil, err
		}
		for _, c := range changes {
			s.deltas[key(c)] = lines.DeltaOf(contents[c.Old.ID], contents[c.New.ID])
		}
	}
	deltas := make([]lines.Delta, len(changes))
	for i, c := range changes {
		deltas[i] = s.deltas[key(c)]
	}
	return deltas, nil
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
