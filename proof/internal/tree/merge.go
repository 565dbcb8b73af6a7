package tree

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"guard.example/guard/proof/internal/lines"
	"guard.example/guard/proof/internal/object"
)

// FileMerge is the three-way merge of one file, yet to be made.
type FileMerge struct {
	Path               object.Path
	Base, Ours, Theirs object.File
	// Conflict says that the sides disagree on the file's name, or on whether it exists.
	Conflict bool
}

// pick merges a value that cannot be merged in parts.
func pick[T comparable](base, ours, theirs T) (merged T, clean bool) {
	if ours == base {
		return theirs, true
	}
	return ours, theirs == base || theirs == ours
}

// byIDs merges as far as ids and modes allow. If the lines must be merged, the result has a mode and no id.
func (m FileMerge) byIDs() (merged object.File, clean bool) {
	if merged, clean := pick(m.Base, m.Ours, m.Theirs); clean {
		return merged, !m.Conflict
	}
	mode, clean := pick(m.Base.Mode, m.Ours.Mode, m.Theirs.Mode)
	merged = object.File{Mode: mode}
	if id, agreed := pick(m.Base.ID, m.Ours.ID, m.Theirs.ID); agreed {
		merged.ID = id
	}
	return merged, clean && !m.Conflict && object.Regular(m.Base, m.Ours, m.Theirs)
}

func needsLines(merged object.File) bool { return merged.ID == "" && merged.Mode != 0 }

// Deletes reports whether the merge is clean and leaves no file.
func (m FileMerge) Deletes() bool {
	merged, clean := m.byIDs()
	return clean && merged == object.File{}
}

// MayGive reports whether ids and modes leave it possible that the merge is clean and gives want. It reads nothing.
func (m FileMerge) MayGive(want object.File) bool {
	merged, clean := m.byIDs()
	return clean && (merged == want || needsLines(merged) && merged.Mode == want.Mode)
}

// Gives reports whether the merge is clean and gives exactly want, in bytes and mode.
func (s *Store) Gives(ctx context.Context, m FileMerge, want object.File) (bool, error) {
	if merged, _ := m.byIDs(); !m.MayGive(want) || !needsLines(merged) {
		return m.MayGive(want), nil
	}
	return s.gives.Get([...]object.ID{m.Base.ID, m.Ours.ID, m.Theirs.ID, want.ID}, func() (bool, error) {
		chunks, err := s.chunks(ctx, m.Base, m.Ours, m.Theirs, want)
		if err != nil || lines.RulesOut(chunks[0], chunks[1], chunks[2], chunks[3]) {
			return false, err
		}
		texts, areText, err := s.Texts(ctx, m.Base, m.Ours, m.Theirs, want)
		if !areText {
			return false, err
		}
		merged, clean := lines.Merge(texts[0], texts[1], texts[2])
		return clean && slices.Equal(merged, texts[3]), nil
	})
}

// Merge merges two trees in memory. A file with a conflict comes out unlike any that a commit holds, so that whatever
// a commit has in its place counts as a change. It is fastest if theirs is the side that has changed less.
func (s *Store) Merge(ctx context.Context, base, ours, theirs Tree) (Tree, error) {
	return s.merges.Get([...]Tree{base, ours, theirs}, func() (Tree, error) { return s.merge(ctx, base, ours, theirs) })
}

func (s *Store) merge(ctx context.Context, base, ours, theirs Tree) (Tree, error) {
	merges, err := s.Align(ctx, base, ours, theirs)
	if err != nil {
		return Tree{}, err
	}
	files := map[object.Path]object.File{}
	maps.Copy(files, ours.differences())
	for _, m := range merges {
		if files[m.Path], err = s.mergeFile(ctx, m); err != nil {
			return Tree{}, err
		}
	}
	return Tree{commit: ours.commit, merged: &files}, nil
}

func (s *Store) mergeFile(ctx context.Context, m FileMerge) (object.File, error) {
	merged, clean := m.byIDs()
	if clean && !needsLines(merged) {
		return merged, nil
	}
	texts, areText, err := s.Texts(ctx, m.Base, m.Ours, m.Theirs)
	if err != nil {
		return object.File{}, err
	}
	var text string
	switch {
	case !areText:
		text = lines.Conflict(string(m.Ours.ID), string(m.Theirs.ID))
	case clean:
		result, _ := lines.Merge(texts[0], texts[1], texts[2]) // Its markers stand for a conflict.
		text = result.String()
	default:
		text = lines.Conflict(texts[1].String(), texts[2].String())
	}
	if !clean {
		merged.Mode = 0o100644
	}
	merged.ID = blobID(text, cmp.Or(m.Ours.ID, m.Theirs.ID, m.Base.ID))
	s.sums.Store(merged.ID, s.blobs.keep(merged.ID, []byte(text)))
	return merged, nil
}
