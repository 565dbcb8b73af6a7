package proof

import (
	"cmp"
	"context"
	"hash/maphash"
	"slices"

	"guard.example/guard/proof/internal/lines"
)

// search looks for the commits in which branches have landed. It remembers only what objects hold, which cannot change.
type search struct {
	history History
	graph   *graph
	seed    maphash.Seed

	// diffs are whole, and sorted by path.
	diffs   map[Pair][]Change
	renames map[Pair]map[Path]Path
	sums    map[ID]uint64
	merges  map[mergeKey]outcome
}

func newSearch(history History, g *graph) *search {
	return &search{
		history: history, graph: g, seed: maphash.MakeSeed(),
		diffs: map[Pair][]Change{}, renames: map[Pair]map[Path]Path{}, sums: map[ID]uint64{}, merges: map[mergeKey]outcome{},
	}
}

// fewTips is how many tips may all be found the cheap way. Among more, some will need the blobs anyway.
const fewTips = 16

// landings returns, for each tip whose every change has landed in the target, the last commit that it landed in.
// Commits that one of excused reaches need not land. What it returns with an error is proven all the same.
func (s *search) landings(ctx context.Context, tips []*node, target *node, excused []*node) (map[*node]*node, error) {
	if len(tips) == 0 {
		return nil, nil
	}
	t, err := s.newTarget(ctx, distinct(tips), target, excused)
	if err != nil {
		return nil, err
	}
	landings := map[*node]*node{}
	rest := t.tips
	if len(rest) <= fewTips {
		// Most squashes leave some file exactly as the branch has it, and are found without the target's blobs.
		rest, err = t.each(ctx, rest, landings, (*branch).landWhole)
	}
	if err == nil {
		err = t.fingerprint(ctx, rest)
	}
	if err == nil {
		_, err = t.each(ctx, rest, landings, (*branch).landInRuns)
	}
	return landings, err
}

// between pairs two commits. A nil from is empty.
func between(from, to *node) Pair {
	if from == nil {
		return Pair{To: to.id}
	}
	return Pair{From: from.id, To: to.id}
}

// ownPair pairs a commit with its first parent.
func ownPair(n *node) Pair { return between(n.firstParent(), n) }

// readDiffs reads in one batch the diffs that are not known yet.
func (s *search) readDiffs(ctx context.Context, pairs []Pair) error {
	pairs = slices.DeleteFunc(distinct(pairs), func(pair Pair) bool {
		_, known := s.diffs[pair]
		return known
	})
	diffs, err := s.history.Changes(ctx, pairs, nil)
	for i, diff := range diffs {
		slices.SortFunc(diff, func(a, b Change) int { return cmp.Compare(a.Path, b.Path) })
		s.diffs[pairs[i]] = diff
	}
	return err
}

func (s *search) diff(ctx context.Context, pair Pair) ([]Change, error) {
	if diff, known := s.diffs[pair]; known {
		return diff, nil
	}
	err := s.readDiffs(ctx, []Pair{pair})
	return s.diffs[pair], err
}

// renamed returns the path to which a file was moved between two commits, or "".
func (s *search) renamed(ctx context.Context, pair Pair, path Path) (Path, error) {
	renames, known := s.renames[pair]
	if !known {
		var err error
		if renames, err = s.history.Renames(ctx, pair); err != nil {
			return "", err
		}
		s.renames[pair] = renames
	}
	return renames[path], nil
}

// file returns what a commit holds at a path. A nil commit is empty.
func (s *search) file(ctx context.Context, commit *node, path Path) (File, error) {
	if commit == nil {
		return File{}, nil
	}
	return s.history.File(ctx, commit.id, path)
}

// across returns what two commits hold at a path, from their diff if that is known and has the path.
func (s *search) across(ctx context.Context, from, to *node, path Path) (before, after File, err error) {
	diff, known := s.diffs[between(from, to)]
	if i, found := slices.BinarySearchFunc(diff, path, func(c Change, path Path) int { return cmp.Compare(c.Path, path) }); found {
		return diff[i].Old, diff[i].New, nil
	}
	if before, err = s.file(ctx, from, path); err != nil || known {
		return before, before, err
	}
	after, err = s.file(ctx, to, path)
	return before, after, err
}

// readSums reads in one batch the line sums that are not known yet.
func (s *search) readSums(ctx context.Context, files ...File) error {
	var ids []ID
	for _, file := range files {
		if _, known := s.sums[file.ID]; !known && file.regular() {
			s.sums[file.ID] = maphash.String(s.seed, string(file.ID)) // Stands if the blob is too large to read.
			ids = append(ids, file.ID)
		}
	}
	return s.history.Blobs(ctx, ids, func(id ID, content []byte) {
		if content != nil {
			s.sums[id] = lines.Sum(s.seed, content)
		}
	})
}

// fingerprint is the same for the same edit of a file, whatever else the file holds. Its sums must have been read.
func (s *search) fingerprint(old, new File) uint64 {
	return s.sums[new.ID] - s.sums[old.ID]
}

// regular reports whether the file is neither absent, a symbolic link nor a submodule.
func (f File) regular() bool {
	const typeBits, regularType = 0o170000, 0o100000
	return f.Mode&typeBits == regularType
}

func (f File) exists() bool { return f.ID != "" }
