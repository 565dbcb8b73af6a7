package tree

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"guard.example/guard/proof/internal/lines"
	"guard.example/guard/proof/internal/object"
)

// Renames are found here and not by git, because a tree may exist only in memory, and because git compares every
// deleted file with every added one or, past a limit, silently none.

// Entry is a file under its name. The zero value is no file.
type Entry struct {
	Path object.Path
	object.File
}

// Exists reports whether there is a file.
func (e Entry) Exists() bool { return object.Exists(e.File) }

// Follow returns what has become of a file of one tree in another: the file at the same path, the one that it was
// renamed to, or none.
func (s *Store) Follow(ctx context.Context, pair Pair, path object.Path) (Entry, error) {
	from, to, err := s.Across(ctx, pair, path)
	switch {
	case err != nil || !object.Exists(from):
		return Entry{}, err
	case object.Exists(to):
		return Entry{path, to}, nil
	}
	r, err := s.renames.Get(pair, func() (*renames, error) {
		diff, err := s.Diff(ctx, pair)
		return exactRenames(diff, pair.oneCommit), err
	})
	if err != nil {
		return Entry{}, err
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	// Only a file that was not moved unchanged is worth reading the blobs for.
	if !r.found[path].Exists() && len(r.added) > 0 {
		if err := s.similarRenames(ctx, r); err != nil {
			return Entry{}, err
		}
	}
	return r.found[path], nil
}

// Overwritten returns a file that has been replaced by the given one, as by git mv -f. No diff calls that a rename.
func (s *Store) Overwritten(ctx context.Context, pair Pair, by object.File) (Entry, error) {
	diff, err := s.Diff(ctx, pair)
	i := slices.IndexFunc(diff, func(c object.Change) bool { return c.New.ID == by.ID && object.Exists(c.Old) && c.Old.ID != by.ID })
	if i < 0 || by.ID == blobID("", by.ID) {
		return Entry{}, err
	}
	return Entry{diff[i].Path, diff[i].New}, nil
}

// renames holds the renames of one diff by the old path, and the files that are yet to be paired.
type renames struct {
	mutex          sync.Mutex
	found          map[object.Path]Entry
	deleted, added []Entry
}

// match is a deleted and an added file that may be the same, by their positions.
type match struct {
	deleted, added int
	// similarity is a percentage.
	similarity int
}

func exactRenames(diff []object.Change, oneCommit bool) *renames {
	r := &renames{found: map[object.Path]Entry{}}
	addedByID := map[object.ID][]int{}
	for _, c := range diff {
		if !object.Exists(c.Old) {
			addedByID[c.New.ID], r.added = append(addedByID[c.New.ID], len(r.added)), append(r.added, Entry{c.Path, c.New})
		} else if !object.Exists(c.New) {
			r.deleted = append(r.deleted, Entry{c.Path, c.Old})
		}
	}
	var matches []match
	for i, from := range r.deleted {
		isEmpty := from.ID == blobID("", from.ID)
		for _, j := range addedByID[from.ID] {
			// All empty files are alike, so across several commits only the name can tell that one was moved.
			if !isEmpty || oneCommit || sharedEnd(from.Path, r.added[j].Path) > 0 {
				matches = append(matches, match{i, j, 100})
			}
		}
	}
	r.pair(matches)
	return r
}

// Similar is the percentage that two files must share for one to be the other under a new name, as in git.
const Similar = 50

func (s *Store) similarRenames(ctx context.Context, r *renames) error {
	var files []object.File
	for _, e := range slices.Concat(r.deleted, r.added) {
		files = append(files, e.File)
	}
	profiles, err := s.Profiles(ctx, files)
	if err != nil {
		return err
	}
	var matches []match
	deleted := lines.NewCatalog(profiles[:len(r.deleted)])
	for j, added := range profiles[len(r.deleted):] {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		for i, similarity := range deleted.Like(added, Similar) {
			matches = append(matches, match{i, j, similarity})
		}
	}
	r.pair(matches)
	r.deleted, r.added = nil, nil
	return nil
}

// pair takes the best matches first, and each file once. Among equals, the paths that end the most alike go together.
func (r *renames) pair(matches []match) {
	shared := func(m match) int { return sharedEnd(r.deleted[m.deleted].Path, r.added[m.added].Path) }
	slices.SortFunc(matches, func(a, b match) int {
		return cmp.Or(b.similarity-a.similarity, shared(b)-shared(a), a.deleted-b.deleted, a.added-b.added)
	})
	for _, m := range matches {
		from, to := &r.deleted[m.deleted], &r.added[m.added]
		if from.Exists() && to.Exists() && object.Regular(from.File) == object.Regular(to.File) {
			r.found[from.Path] = *to
			from.File, to.File = object.File{}, object.File{}
		}
	}
	taken := func(e Entry) bool { return !e.Exists() }
	r.deleted, r.added = slices.DeleteFunc(r.deleted, taken), slices.DeleteFunc(r.added, taken)
}

// sharedEnd counts the names at the end that two different paths have in common.
func sharedEnd(a, b object.Path) int {
	n := 0
	for n < min(len(a), len(b)) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	names := strings.Count(string(a[len(a)-n:]), "/")
	startsName := func(p object.Path) bool { return n == len(p) || p[len(p)-1-n] == '/' }
	if n > 0 && startsName(a) && startsName(b) {
		names++
	}
	return names
}
