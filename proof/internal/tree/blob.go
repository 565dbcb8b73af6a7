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

// Read calls visit with the content of each blob that is not too large to read. visit must not keep it.
func (s *Store) Read(ctx context.Context, ids []object.ID, visit func(id object.ID, content []byte)) error {
	var unread []object.ID
	for _, id := range list.Distinct(ids) {
		if text, isMerged := s.merged[id]; isMerged {
			visit(id, []byte(text))
		} else if content, cached := s.blobs.content(id); cached {
			visit(id, content)
		} else {
			unread = append(unread, id)
		}
	}
	return s.source.Blobs(ctx, unread, func(id object.ID, content []byte) {
		if content != nil {
			s.blobs.add(id, content)
			visit(id, content)
		}
	})
}

// contents returns the content of those of the files that are regular and not too large to read.
func (s *Store) contents(ctx context.Context, files []object.File) (map[object.ID]string, error) {
	contents := map[object.ID]string{}
	return contents, s.Read(ctx, regularIDs(files), func(id object.ID, content []byte) { contents[id] = string(content) })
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
	contents, err := s.contents(ctx, files)
	for _, file := range files {
		text, isRead := contents[file.ID]
		if object.Exists(file) && (!isRead || !object.Regular(file) || !lines.IsText(text)) || err != nil {
			return nil, false, err
		}
		texts = append(texts, text)
	}
	return texts, true, nil
}

// mostChunks bounds the profiles that are remembered. A chunk takes four bytes.
const mostChunks = 1 << 20

// Profiles returns the profile of each file. That of a link, a submodule or a blob too large to read is made of its id.
func (s *Store) Profiles(ctx context.Context, files []object.File) ([]lines.Profile, error) {
	var unread []object.File
	for _, file := range files {
		if _, known := s.profiles[file.ID]; !known {
			unread = append(unread, file)
		}
	}
	err := s.Read(ctx, regularIDs(unread), func(id object.ID, content []byte) {
		s.profiles[id] = lines.ProfileOf(content)
		s.profiled += len(s.profiles[id])
	})
	profiles := make([]lines.Profile, len(files))
	for i, file := range files {
		if profiles[i] = s.profiles[file.ID]; profiles[i] == nil {
			profiles[i] = lines.ProfileOf([]byte(file.ID))
		}
	}
	if s.profiled > mostChunks {
		s.profiled = 0
		clear(s.profiles)
	}
	return profiles, err
}

// Deltas returns the delta of each change. A link, a submodule or a blob too large to read counts by its id.
func (s *Store) Deltas(ctx context.Context, changes []object.Change) ([]lines.Delta, error) {
	const batch = 32
	key := func(c object.Change) [2]object.ID { return [...]object.ID{c.Old.ID, c.New.ID} }
	unread := slices.DeleteFunc(slices.Clone(changes), func(c object.Change) bool { return s.deltas[key(c)] != nil })
	for changes := range slices.Chunk(unread, batch) {
		contents, err := s.contents(ctx, versions(changes))
		if err != nil {
			return nil, err
		}
		contentOrID := func(id object.ID) string {
			if content, isRead := contents[id]; isRead {
				return content
			}
			return string(id)
		}
		for _, c := range changes {
			s.deltas[key(c)] = lines.DeltaOf(contentOrID(c.Old.ID), contentOrID(c.New.ID))
		}
	}
	deltas := make([]lines.Delta, len(changes))
	for i, c := range changes {
		deltas[i] = s.deltas[key(c)]
	}
	return deltas, nil
}

func versions(changes []object.Change) []object.File {
	var files []object.File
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
