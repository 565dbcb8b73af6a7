package search

import (
	"context"
	"path"
	"slices"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/list"
	"guard.example/guard/proof/internal/object"
	"guard.example/guard/proof/internal/tree"
)

// finder looks the changes of one branch up in an index. It may offer commits that do not hold them.
type finder struct {
	*index
	// elsewhere holds, for a file of the branch, other paths at which the target may have put it.
	elsewhere map[object.Path][]object.Path
}

func (ix *index) finder() finder { return finder{ix, map[object.Path][]object.Path{}} }

// lookup offers commits that may be the landing of a change.
type lookup func(context.Context, object.Change) ([]*graph.Node, error)

// places returns the paths at which to look for a file.
func (f finder) places(ctx context.Context, file object.Path) ([]object.Path, error) {
	places, err := f.names(ctx, file)
	if len(f.elsewhere[file]) == 0 || err != nil {
		return places, err
	}
	places = slices.Clone(places)
	for _, other := range f.elsewhere[file] {
		names, err := f.names(ctx, other)
		if err != nil {
			return nil, err
		}
		places = append(places, names...)
	}
	return list.Distinct(places), nil
}

// sameResult offers the commits that leave the file exactly as the change does.
func (f finder) sameResult(ctx context.Context, change object.Change) ([]*graph.Node, error) {
	places, err := f.places(ctx, change.Path)
	var found []*graph.Node
	for _, place := range places {
		found = append(found, f.leaving(place, change.New)...)
	}
	return found, err
}

// sameEdit offers those too, and the commits that add and remove the same lines.
func (f finder) sameEdit(ctx context.Context, change object.Change) ([]*graph.Node, error) {
	found, err := f.sameResult(ctx, change)
	if err != nil || !editsLines(change) {
		return found, err
	}
	places, err := f.places(ctx, change.Path)
	for _, place := range places {
		commits, err := f.editing(ctx, place, change)
		if err != nil {
			return nil, err
		}
		found = append(found, commits...)
	}
	return found, err
}

// followMerges notes where a run's files are now, if they have left the target and none of its commits shows how.
// A merge has then kept the name that its first parent had, so that its diff has no rename.
func (f finder) followMerges(ctx context.Context, r *run) error {
	for file, change := range r.net {
		changes := f.target.Changes(file)
		changedSince := len(changes) > 0 && r.mergeBase != nil && graph.OldestFirst(r.mergeBase, changes[len(changes)-1].Commit) < 0
		if !object.Exists(change.Old) || changedSince {
			continue
		}
		now, err := f.trees.Follow(ctx, tree.Pair{From: r.base, To: tree.Of(f.target.Tip())}, file)
		if err != nil {
			return err
		}
		if now.Exists() && now.Path != file {
			f.elsewhere[file] = []object.Path{now.Path}
		}
	}
	return nil
}

// lookElsewhere lets the finder find new files in a directory that the target has renamed since the base: it notes the
// files of the same name that the target has gained. It reports whether there are any.
func (f finder) lookElsewhere(ctx context.Context, base *graph.Node, added []object.Change) (bool, error) {
	byName := map[string][]object.Path{}
	for _, change := range added {
		_, known := f.elsewhere[change.Path]
		if dir, name := path.Split(string(change.Path)); dir != "" && !known {
			byName[name] = append(byName[name], change.Path)
			f.elsewhere[change.Path] = nil
		}
	}
	if len(byName) == 0 {
		return false, nil
	}
	diff, err := f.trees.Diff(ctx, tree.Pair{From: tree.Of(base), To: tree.Of(f.target.Tip())})
	var gained []object.Path
	for _, other := range diff {
		for _, file := range byName[path.Base(string(other.Path))] {
			if !object.Exists(other.Old) && other.Path != file {
				f.elsewhere[file] = append(f.elsewhere[file], other.Path)
				gained = append(gained, other.Path)
			}
		}
	}
	if err != nil {
		return false, err
	}
	return len(gained) > 0, f.target.Read(ctx, gained)
}
