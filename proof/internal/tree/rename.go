package tree

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"guard.example/guard/proof/internal/lines"
	"guard.example/guard/proof/internal/object"
)

// Renames are found here and not by git, because a tree may exist only in memory, and because git scores every deleted
// file against every added one, or past a limit silently none. A proof asks about a few files only.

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
	r, err := s.renamesOf(ctx, pair)
	if err != nil {
		return Entry{}, err
	}
	if _, known := r.found[path]; !known {
		renamed, err := s.findRename(ctx, r, Entry{path, from})
		if err != nil {
			return Entry{}, err
		}
		r.found[path] = renamed
	}
	return r.found[path], nil
}

// Similar is the percentage that two files must share for one to be the other under a new name, as in git.
const Similar = 50

// A round looks for a file's new name among the files with the same key. The dear rounds come last.
var rounds = [...]struct {
	key   func(Entry) string
	least int
}{
	{func(e Entry) string { return string(e.ID) }, 100},
	{func(e Entry) string { return strings.TrimSuffix(baseName(e), path.Ext(baseName(e))) }, 75},
	{func(Entry) string { return "" }, Similar},
}

func baseName(e Entry) string { return path.Base(string(e.Path)) }

// renames holds the deleted and the added files of one diff, by each round's key.
type renames struct {
	deleted, added [len(rounds)]map[string][]Entry
	found          map[object.Path]Entry
}

func (s *Store) renamesOf(ctx context.Context, pair Pair) (*renames, error) {
	if r := s.renames[pair]; r != nil {
		return r, nil
	}
	diff, err := s.Diff(ctx, pair)
	if err != nil {
		return nil, err
	}
	r := &renames{found: map[object.Path]Entry{}}
	for i, round := range rounds {
		r.deleted[i], r.added[i] = map[string][]Entry{}, map[string][]Entry{}
		for _, change := range diff {
			e, byKey, other := Entry{change.Path, change.Old}, r.deleted[i], r.added[0]
			if !e.Exists() {
				e, byKey, other = Entry{change.Path, change.New}, r.added[i], r.deleted[0]
			}
			// A file that was moved unchanged is taken after the first round.
			if object.Exists(change.Old) != object.Exists(change.New) && (i == 0 || len(other[string(e.ID)]) == 0) {
				byKey[round.key(e)] = append(byKey[round.key(e)], e)
			}
		}
	}
	s.renames[pair] = r
	return r, nil
}

// findRename returns the added file that is most like the deleted one, unless another deleted file is more like it.
func (s *Store) findRename(ctx context.Context, r *renames, deleted Entry) (Entry, error) {
	for i, round := range rounds {
		candidates, err := s.rank(ctx, deleted, r.added[i][round.key(deleted)], round.least)
		if err != nil {
			return Entry{}, err
		}
		for _, candidate := range candidates {
			rivals, err := s.rank(ctx, candidate.Entry, r.deleted[i][round.key(deleted)], round.least)
			if err != nil || len(rivals) == 0 || rivals[0].score <= candidate.score {
				return candidate.Entry, err
			}
		}
	}
	return Entry{}, nil
}

type ranked struct {
	Entry
	score int
}

// rank returns those of the others that share at least the given percentage with the file, the most alike first.
func (s *Store) rank(ctx context.Context, file Entry, others []Entry, least int) ([]ranked, error) {
	profiles := make([]lines.Profile, len(others)+1)
	if slices.ContainsFunc(others, func(other Entry) bool { return other.ID != file.ID }) {
		var files []object.File
		for _, other := range others {
			files = append(files, other.File)
		}
		var err error
		if profiles, err = s.Profiles(ctx, append(files, file.File)); err != nil {
			return nil, err
		}
	}
	var found []ranked
	for i, other := range others {
		similarity := 100
		if other.ID != file.ID {
			similarity = min(99, profiles[i].Similarity(profiles[len(others)]))
		}
		// Between files that are equally alike, the same name in another directory decides.
		score := 2 * similarity
		if baseName(other) == baseName(file) {
			score++
		}
		if similarity >= least && object.Regular(other.File) == object.Regular(file.File) {
			found = append(found, ranked{other, score})
		}
	}
	slices.SortStableFunc(found, func(a, b ranked) int { return cmp.Compare(b.score, a.score) })
	return found, context.Cause(ctx)
}
