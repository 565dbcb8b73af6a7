package proof

import (
	"cmp"
	"context"
	"maps"
	"slices"
)

// replayed is one path in a three-way replay of a run.
type replayed struct {
	path Path
	// base, ours and theirs are what is merged: from the run's base, the commit replayed on, and the run's tip.
	base, ours, theirs File
	// before and after are what the commit replayed on, and the commit compared with, hold at the path.
	before, after File
	edit          *edit
}

// replay replays a run on the commit onto, and compares with the commit result on every path that the run touches.
// It returns those paths, never as nil, if all match exactly, and nil for a difference or a conflict.
func (s *search) replay(ctx context.Context, r *run, onto, result *node) ([]*replayed, error) {
	files := map[Path]*replayed{}
	// Most candidates fail on the first path, and without a blob.
	for path := range r.paths() {
		f, err := s.lookAt(ctx, r, path, onto, result)
		if err != nil || f.base.exists() && f.ours.exists() && f.theirs.exists() && compare(f.base, f.ours, f.theirs, f.after).fails() {
			return nil, err
		}
		files[path] = f
	}
	if clean, err := s.followRenames(ctx, r, files, onto, result); !clean || err != nil {
		return nil, err
	}
	list := slices.AppendSeq([]*replayed{}, maps.Values(files))
	slices.SortFunc(list, func(a, b *replayed) int { return cmp.Compare(a.path, b.path) })
	if slices.ContainsFunc(list, func(f *replayed) bool { return compare(f.base, f.ours, f.theirs, f.after).fails() }) {
		return nil, nil
	}
	// A merge is dear, so those come first that are the least likely to match.
	slices.SortStableFunc(list, func(a, b *replayed) int { return cmp.Compare(s.likeness(a), s.likeness(b)) })
	for _, f := range list {
		if same, err := s.gives(ctx, f.base, f.ours, f.theirs, f.after); !same || err != nil {
			return nil, err
		}
	}
	return list, nil
}

// likeness is 1 if the run and the commit seem to make the same edit of a file, and otherwise 0.
func (s *search) likeness(f *replayed) int {
	if s.fingerprint(f.base, f.theirs) == s.fingerprint(f.ours, f.after) {
		return 1
	}
	return 0
}

func (s *search) lookAt(ctx context.Context, r *run, path Path, onto, result *node) (f *replayed, err error) {
	f = &replayed{path: path, edit: r.edits[path]}
	if f.edit != nil && f.edit.tracked {
		f.base, f.theirs = f.edit.base, f.edit.tip
	} else {
		if f.base, err = s.file(ctx, r.base, path); err != nil {
			return nil, err
		}
		f.theirs = f.base
	}
	f.before, f.after, err = s.across(ctx, onto, result, path)
	f.ours = f.before
	return f, err
}

// followRenames moves the merge of each file that one side renamed, and the other also touched, to its new path.
// It reports false for a conflict.
func (s *search) followRenames(ctx context.Context, r *run, files map[Path]*replayed, onto, result *node) (clean bool, err error) {
	for _, path := range slices.Sorted(maps.Keys(files)) {
		f := files[path]
		ourPath, theirPath, err := s.newPaths(ctx, r, f, onto)
		to := cmp.Or(ourPath, theirPath)
		switch {
		case err != nil:
			return false, err
		case to == "":
			continue
		case !f.ours.exists() && !f.theirs.exists() && ourPath != theirPath:
			return false, nil // One side deleted it, or they disagree on the name.
		}
		if files[to] == nil {
			if files[to], err = s.lookAt(ctx, r, to, onto, result); err != nil {
				return false, err
			}
		}
		moved := files[to]
		if f.ours.exists() && moved.ours.exists() || f.theirs.exists() && moved.theirs.exists() {
			return false, nil // The other side has put a file of its own there.
		}
		moved.base, moved.ours, moved.theirs = f.base, cmp.Or(f.ours, moved.ours), cmp.Or(f.theirs, moved.theirs)
		moved.edit = cmp.Or(moved.edit, f.edit)
		f.base, f.ours, f.theirs, f.edit = File{}, File{}, File{}, nil
	}
	return true, nil
}

// newPaths returns where each side has moved a file, if that makes any difference to the replay.
func (s *search) newPaths(ctx context.Context, r *run, f *replayed, onto *node) (ours, theirs Path, err error) {
	if !f.base.exists() || f.ours == f.base || onto == nil {
		return "", "", nil
	}
	if !f.ours.exists() {
		ours, err = s.renamed(ctx, between(r.base, onto), f.path)
	}
	if !f.theirs.exists() && err == nil {
		theirs, err = s.renamed(ctx, between(r.base, r.tip), f.path)
	}
	return ours, theirs, err
}
