package tree

import (
	"context"
	"slices"

	"guard.example/guard/proof/internal/lines"
	"guard.example/guard/proof/internal/object"
)

// chunks returns those of each file, for the caller to keep. Those of a link, a submodule or a blob too large to read are
// made of its id.
func (s *Store) chunks(ctx context.Context, files ...object.File) ([][]lines.Chunk, error) {
	chunks := make([][]lines.Chunk, len(files))
	var unread []object.ID
	for i, file := range files {
		cached := false
		if object.Regular(file) {
			if chunks[i], cached = s.blobs.chunks(file.ID); !cached {
				unread = append(unread, file.ID)
			}
		}
		if !cached {
			chunks[i] = chunksOfID(file.ID)
		}
	}
	if len(unread) == 0 {
		return chunks, nil
	}
	read := map[object.ID][]lines.Chunk{}
	err := s.readBlobs(ctx, unread, func(id object.ID, content []byte) {
		var cached bool
		if read[id], cached = s.blobs.chunks(id); !cached {
			read[id] = lines.AppendChunks(nil, content)
		}
	})
	for i, file := range files {
		if found, isRead := read[file.ID]; isRead && object.Regular(file) {
			chunks[i] = slices.Clone(found)
		}
	}
	return chunks, err
}

func chunksOfID(id object.ID) []lines.Chunk { return lines.AppendChunks(nil, []byte(id)) }

// Profiles returns the profile of each file.
func (s *Store) Profiles(ctx context.Context, files []object.File) ([]lines.Profile, error) {
	profiles := make([]lines.Profile, len(files))
	var unknown []object.File
	var positions []int
	for i, file := range files {
		var known bool
		if profiles[i], known = s.profiles.Load(file); !known {
			unknown, positions = append(unknown, file), append(positions, i)
		}
	}
	chunks, err := s.chunks(ctx, unknown...)
	if err != nil {
		return nil, err
	}
	for j, i := range positions {
		profiles[i] = lines.ProfileOf(chunks[j])
		s.profiles.Store(files[i], profiles[i], len(profiles[i]))
	}
	return profiles, nil
}

// EachEdit calls visit with the chunks before and after each change. It may leave out some that both have.
func (s *Store) EachEdit(ctx context.Context, changes []object.Change, visit func(old, new []lines.Chunk)) error {
	const batch = 32
	for changes := range slices.Chunk(changes, batch) {
		if err := s.ReadSums(ctx, FilesOf(changes)); err != nil {
			return err
		}
		for _, c := range changes {
			if old, new, cached := s.blobs.unshared(c.Old.ID, c.New.ID); cached && object.Regular(c.Old, c.New) {
				visit(old, new)
				continue
			}
			both, err := s.chunks(ctx, c.Old, c.New)
			if err != nil {
				return err
			}
			visit(both[0], both[1])
		}
	}
	return nil
}

// NetDelta is the delta of some changes together, so that a line which only moves to another file is no change.
func (s *Store) NetDelta(ctx context.Context, changes []object.Change) (lines.Delta, error) {
	var before, after []lines.Chunk
	err := s.EachEdit(ctx, changes, func(old, new []lines.Chunk) {
		delta := lines.DeltaOf(old, new) // Large files come whole, and many of them would fill the memory.
		before, after = append(before, delta.Removed...), append(after, delta.Added...)
	})
	return lines.DeltaOf(before, after), err
}
