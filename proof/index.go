package proof

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// index finds the commits of a target that may hold an edit. It may miss, and it may offer commits that do not.
type index struct {
	search *search
	paths  map[Path]*pathIndex
}

// pathIndex holds the target's changes to one path.
type pathIndex struct {
	// changes are the oldest first.
	changes []indexedChange
	// moved lists the paths to which the target has renamed this one.
	moved    []Path
	byResult map[File][]indexedChange
	// byEdit is built on first use, because it takes every version of the file.
	byEdit map[uint64][]indexedChange
}

type indexedChange struct {
	commit   *node
	old, new File
}

// fewPaths is how many paths are worth limiting a diff to. git matches each entry against every one of them.
const fewPaths = 48

// newIndex indexes what the commits do to the paths, and to the paths that they rename those to.
func (s *search) newIndex(ctx context.Context, commits []*node, paths []Path) (*index, error) {
	ix := &index{search: s, paths: map[Path]*pathIndex{}}
	// In the order in which git listed them, the commits' trees are the cheapest to unpack.
	slices.SortFunc(commits, func(a, b *node) int { return cmp.Compare(a.index, b.index) })
	for len(paths) > 0 {
		diffs, err := ix.diffs(ctx, commits, paths)
		if err != nil {
			return nil, err
		}
		ix.add(commits, diffs, paths)
		var since int
		if paths, since, err = ix.followRenames(ctx, paths); err != nil {
			return nil, err
		}
		commits = slices.DeleteFunc(commits, func(commit *node) bool { return commit.generation < since })
	}
	return ix, nil
}

func (ix *index) diffs(ctx context.Context, commits []*node, paths []Path) ([][]Change, error) {
	pairs := make([]Pair, len(commits))
	for i, commit := range commits {
		pairs[i] = ownPair(commit)
	}
	if len(ix.paths)+len(paths) <= fewPaths {
		return ix.search.history.Changes(ctx, pairs, paths)
	}
	err := ix.search.readDiffs(ctx, pairs)
	diffs := make([][]Change, len(pairs))
	for i, pair := range pairs {
		diffs[i] = ix.search.diffs[pair]
	}
	return diffs, err
}

func (ix *index) add(commits []*node, diffs [][]Change, paths []Path) {
	added := make(map[Path]*pathIndex, len(paths))
	for _, path := range paths {
		added[path] = &pathIndex{byResult: map[File][]indexedChange{}}
		ix.paths[path] = added[path]
	}
	for i, diff := range diffs {
		for _, change := range diff {
			if p := added[change.Path]; p != nil {
				c := indexedChange{commits[i], change.Old, change.New}
				p.changes, p.byResult[c.new] = append(p.changes, c), append(p.byResult[c.new], c)
			}
		}
	}
	for _, p := range added {
		slices.SortFunc(p.changes, func(a, b indexedChange) int { return oldestFirst(a.commit, b.commit) })
	}
}

// followRenames notes where the paths were moved to, and returns those of the new paths that are not indexed yet,
// with the generation of the first commit to make one.
func (ix *index) followRenames(ctx context.Context, paths []Path) (next []Path, since int, err error) {
	since = math.MaxInt
	for _, path := range paths {
		p := ix.paths[path]
		for _, deletion := range p.byResult[File{}] {
			if len(deletion.commit.parents) > 1 {
				continue // A merge repeats the renames of its side, in a far larger diff.
			}
			to, err := ix.search.renamed(ctx, ownPair(deletion.commit), path)
			if err != nil {
				return nil, 0, err
			}
			p.moved = append(p.moved, to)
			if to != "" && ix.paths[to] == nil {
				next, since = append(next, to), min(since, deletion.commit.generation)
			}
		}
		p.moved = distinct(p.moved)
	}
	return distinct(next), since, nil
}

// under returns the indexes of a path and of every name that the file has had since, as far as the target changes them.
func (ix *index) under(path Path) []*pathIndex {
	var found []*pathIndex
	for queue := []Path{path}; len(queue) > 0; queue = queue[1:] {
		if p := ix.paths[queue[0]]; p != nil && len(p.changes) > 0 && !slices.Contains(found, p) {
			found, queue = append(found, p), append(queue, p.moved...)
		}
	}
	return found
}

// changes reports whether a commit changes the file.
func (ix *index) changes(commit *node, path Path) bool {
	return slices.ContainsFunc(ix.under(path), func(p *pathIndex) bool {
		_, found := slices.BinarySearchFunc(p.changes, commit, func(c indexedChange, n *node) int { return oldestFirst(c.commit, n) })
		return found
	})
}

// sameResult returns the changes that leave the file exactly as the given one does.
func (ix *index) sameResult(_ context.Context, change Change) ([]indexedChange, error) {
	var found []indexedChange
	for _, p := range ix.under(change.Path) {
		found = append(found, p.byResult[change.New]...)
	}
	return found, nil
}

// sameEdit returns the changes that leave the file as the given one does, or that add and remove the same lines.
func (ix *index) sameEdit(ctx context.Context, change Change) ([]indexedChange, error) {
	var found []indexedChange
	for _, p := range ix.under(change.Path) {
		found = append(found, p.byResult[change.New]...)
		if !change.editsLines() {
			continue
		}
		if err := ix.search.readSums(ctx, append(p.unread(), change.Old, change.New)...); err != nil {
			return nil, err
		}
		if p.byEdit == nil {
			p.byEdit = map[uint64][]indexedChange{}
			for _, c := range p.changes {
				key := ix.search.fingerprint(c.old, c.new)
				p.byEdit[key] = append(p.byEdit[key], c)
			}
		}
		found = append(found, p.byEdit[ix.search.fingerprint(change.Old, change.New)]...)
	}
	return found, nil
}

// editsLines reports whether a replay could give anything but the change's own result.
func (c Change) editsLines() bool { return c.Old.regular() && c.New.regular() }

// unread returns the versions that byEdit still needs.
func (p *pathIndex) unread() []File {
	var files []File
	if p.byEdit == nil {
		for _, c := range p.changes {
			files = append(files, c.old, c.new)
		}
	}
	return files
}

// readSums reads ahead for sameEdit, path by path, which is the order in which git unpacks deltas fastest.
func (ix *index) readSums(ctx context.Context, changes []Change) error {
	var paths []Path
	byPath := map[Path][]File{}
	for _, change := range changes {
		if change.editsLines() {
			paths, byPath[change.Path] = append(paths, change.Path), append(byPath[change.Path], change.New, change.Old)
		}
	}
	var files []File
	for _, path := range distinct(paths) {
		for _, p := range ix.under(path) {
			files = append(append(files, p.unread()...), byPath[path]...)
		}
	}
	return ix.search.readSums(ctx, files...)
}
