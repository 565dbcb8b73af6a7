package tree

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"guard.example/guard/proof/internal/list"
	"guard.example/guard/proof/internal/object"
)

// Align prepares the three-way merge of two trees. It returns a merge for each path at which the result may differ
// from ours, and for the other paths given, in order. The versions of a file that either side has renamed meet under
// the new name.
func (s *Store) Align(ctx context.Context, base, ours, theirs Tree, others ...object.Path) ([]FileMerge, error) {
	diff, err := s.Diff(ctx, Pair{From: base, To: theirs})
	if err != nil {
		return nil, err
	}
	changes := slices.Clip(diff)
	for _, path := range others {
		if _, differs := find(diff, path); !differs {
			file, err := s.At(ctx, base, path)
			if err != nil {
				return nil, err
			}
			changes = append(changes, object.Change{Path: path, Old: file, New: file})
		}
	}
	a := alignment{s, base, ours, theirs, make(map[object.Path]*FileMerge, len(changes))}
	var contested []FileMerge
	for _, change := range changes {
		m := FileMerge{Path: change.Path, Base: change.Old, Theirs: change.New}
		if m.Ours, err = s.At(ctx, ours, change.Path); err != nil {
			return nil, err
		}
		// A rename matters only if both sides have changed the file, and one of them has it no more.
		if object.Exists(m.Base) && m.Ours != m.Base && (!object.Exists(m.Ours) || !object.Exists(m.Theirs)) {
			contested = append(contested, m)
		}
		a.merges[m.Path] = &m
	}
	for _, m := range contested {
		if err := a.followRenames(ctx, m); err != nil {
			return nil, err
		}
	}
	merges := make([]FileMerge, 0, len(a.merges))
	for _, path := range slices.Sorted(maps.Keys(a.merges)) {
		merges = append(merges, *a.merges[path])
	}
	return merges, nil
}

type alignment struct {
	store              *Store
	base, ours, theirs Tree
	merges             map[object.Path]*FileMerge
}

// followRenames moves a file's merge to the name that one side has given it.
func (a alignment) followRenames(ctx context.Context, m FileMerge) error {
	ours, err := a.store.Follow(ctx, Pair{From: a.base, To: a.ours}, m.Path)
	if err != nil {
		return err
	}
	theirs, err := a.store.Follow(ctx, Pair{From: a.base, To: a.theirs}, m.Path)
	if err != nil {
		return err
	}
	names := slices.DeleteFunc(list.Distinct([]object.Path{ours.Path, theirs.Path}), func(p object.Path) bool { return p == m.Path })
	if len(names) == 0 {
		return nil
	}
	for _, name := range names {
		// A name that theirs has not added is one that only ours has.
		to := cmp.Or(a.merges[name], &FileMerge{Path: name, Ours: ours.File})
		a.merges[name] = to
		if to.Ours == to.Theirs && m.Ours == m.Theirs {
			continue // Both have moved it alike, and where files are identical it does not matter which became which.
		}
		taken := object.Exists(to.Base) || object.Exists(to.Ours) && ours.Path != name || object.Exists(to.Theirs) && theirs.Path != name
		conflict := to.Conflict || taken || len(names) > 1 || !ours.Exists() || !theirs.Exists()
		*to = FileMerge{Path: name, Base: m.Base, Ours: ours.File, Theirs: theirs.File, Conflict: conflict}
	}
	*a.merges[m.Path] = FileMerge{Path: m.Path}
	return nil
}
