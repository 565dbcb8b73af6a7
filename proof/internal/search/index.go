package search

import (
	"context"
	"hash/maphash"
	"path"
	"slices"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/landing"
	"guard.example/guard/proof/internal/lines"
	"guard.example/guard/proof/internal/object"
	"guard.example/guard/proof/internal/tree"
)

// index finds the commits of a target that may hold a change. It may offer commits that do not.
type index struct {
	*Search
	target *landing.Target
	// The tables of each path are built on first use. byEdit takes every version of the file.
	byResult map[object.Path]map[object.File][]*graph.Node
	byEdit   map[object.Path]map[uint64][]*graph.Node
	// elsewhere holds, for a file that a branch adds, paths in other directories at which the target may have put it.
	elsewhere map[object.Path][]object.Path
	// knownNames holds the results of names.
	knownNames map[object.Path][]object.Path
}

func newIndex(s *Search, target *landing.Target) *index {
	return &index{
		Search: s, target: target, byResult: map[object.Path]map[object.File][]*graph.Node{},
		byEdit: map[object.Path]map[uint64][]*graph.Node{}, elsewhere: map[object.Path][]object.Path{},
		knownNames: map[object.Path][]object.Path{},
	}
}

// lookup offers commits that may be the landing of a change.
type lookup func(context.Context, object.Change) ([]*graph.Node, error)

// names returns the paths under which the target changes a file.
func (ix *index) names(ctx context.Context, file object.Path) ([]object.Path, error) {
	if names, known := ix.knownNames[file]; known {
		return names, nil
	}
	names, err := ix.target.Names(ctx, append([]object.Path{file}, ix.elsewhere[file]...)...)
	if err != nil {
		return nil, err
	}
	ix.knownNames[file] = slices.DeleteFunc(names, func(name object.Path) bool { return len(ix.target.Changes(name)) == 0 })
	return ix.knownNames[file], nil
}

// alsoLookAt names the other paths at which the target may have a file.
func (ix *index) alsoLookAt(file object.Path, others []object.Path) {
	if !slices.Equal(ix.elsewhere[file], others) {
		ix.elsewhere[file] = others
		delete(ix.knownNames, file)
	}
}

// sameResult offers the commits that leave the file exactly as the change does.
func (ix *index) sameResult(ctx context.Context, change object.Change) ([]*graph.Node, error) {
	names, err := ix.names(ctx, change.Path)
	var found []*graph.Node
	for _, name := range names {
		if ix.byResult[name] == nil {
			ix.byResult[name] = table(ix.target.Changes(name), func(c object.Change) object.File { return c.New })
		}
		found = append(found, ix.byResult[name][change.New]...)
	}
	return found, err
}

// sameEdit offers those too, and the commits that add and remove the same lines.
func (ix *index) sameEdit(ctx context.Context, change object.Change) ([]*graph.Node, error) {
	found, err := ix.sameResult(ctx, change)
	if err != nil || !editsLines(change) {
		return found, err
	}
	names, err := ix.names(ctx, change.Path)
	for _, name := range names {
		files := []object.File{change.Old, change.New}
		if ix.byEdit[name] == nil {
			files = append(versions(ix.target.Changes(name)), files...)
		}
		if err := ix.readSums(ctx, files); err != nil {
			return nil, err
		}
		if ix.byEdit[name] == nil {
			ix.byEdit[name] = table(ix.target.Changes(name), ix.fingerprint)
		}
		found = append(found, ix.byEdit[name][ix.fingerprint(change)]...)
	}
	return found, err
}

func table[K comparable](changes []landing.Change, key func(object.Change) K) map[K][]*graph.Node {
	commits := make(map[K][]*graph.Node, len(changes))
	for _, c := range changes {
		k := key(*c.Change)
		commits[k] = append(commits[k], c.Commit)
	}
	return commits
}

// editsLines reports whether a replay could give anything but the change's own result.
func editsLines(c object.Change) bool { return object.Regular(c.Old, c.New) }

func versions(changes []landing.Change) []object.File {
	var files []object.File
	for _, c := range changes {
		files = append(files, c.Old, c.New)
	}
	return files
}

// readSums reads in one batch the sums that are not known yet.
func (s *Search) readSums(ctx context.Context, files []object.File) error {
	var ids []object.ID
	for _, file := range files {
		if _, known := s.sums[file.ID]; !known && object.Regular(file) {
			ids = append(ids, file.ID)
		}
	}
	if err := s.trees.Read(ctx, ids, func(id object.ID, content []byte) { s.sums[id] = lines.Sum(s.seed, content) }); err != nil {
		return err
	}
	for _, id := range ids {
		if _, known := s.sums[id]; !known { // The blob is too large to read.
			s.sums[id] = maphash.String(s.seed, string(id))
		}
	}
	return nil
}

// fingerprint is the same for the same edit of a file, whatever else the file holds. Its sums must have been read.
func (s *Search) fingerprint(c object.Change) uint64 { return s.sums[c.New.ID] - s.sums[c.Old.ID] }

// lookElsewhere lets the index find new files in a directory that the target has renamed since the base: it notes the
// files of the same name that the target has gained. It reports whether there are any.
func (ix *index) lookElsewhere(ctx context.Context, base *graph.Node, added []object.Change) (bool, error) {
	found := false
	for _, change := range added {
		dir, name := path.Split(string(change.Path))
		if dir == "" || ix.elsewhere[change.Path] != nil {
			continue
		}
		diff, err := ix.trees.Diff(ctx, tree.Pair{From: tree.Of(base), To: tree.Of(ix.target.Tip())})
		if err != nil {
			return false, err
		}
		var others []object.Path
		for _, other := range diff {
			if !object.Exists(other.Old) && other.Path != change.Path && path.Base(string(other.Path)) == name {
				others, found = append(others, other.Path), true
			}
		}
		ix.alsoLookAt(change.Path, others)
	}
	return found, nil
}
