package landing

import (
	"context"
	"path"
	"slices"

	"guard.example/guard/proof/internal/list"
	"guard.example/guard/proof/internal/object"
	"guard.example/guard/proof/internal/tree"
)

// replayed is one file of a three-way replay, beside what a commit of the target has made of that file.
type replayed struct {
	tree.FileMerge
	// before is the file in the commit's parent, and after in the commit, which may have moved it.
	before object.File
	after  tree.Entry
}

// replay lines up the replay of a run's net change on a commit's parent with the commit. It merges no lines.
func (t *Target) replay(ctx context.Context, net tree.Pair, touched []object.Path, commit tree.Pair) ([]replayed, error) {
	merges, err := t.trees.Align(ctx, net.From, commit.From, net.To, touched...)
	if err != nil {
		return nil, err
	}
	// If the run itself takes files out of a directory, their move says nothing of where its new files there belong.
	left := map[string]bool{}
	for _, m := range merges {
		left[path.Dir(string(m.Path))] = left[path.Dir(string(m.Path))] || object.Exists(m.Base) && m.Deletes()
	}
	files, claimed := make([]replayed, len(merges)), map[object.Path]bool{}
	for i, m := range merges {
		f := &files[i]
		f.FileMerge, f.after.Path = m, m.Path
		if f.before, f.after.File, err = t.trees.Across(ctx, commit, m.Path); err != nil {
			return nil, err
		}
		switch {
		case f.after.Exists() || m.Deletes():
		case object.Exists(f.before):
			f.after, err = t.trees.Follow(ctx, commit, m.Path)
		case !left[path.Dir(string(m.Path))]:
			err = t.followDirectory(ctx, f, net.From, commit)
		}
		if err != nil {
			return nil, err
		}
		// One file of the commit cannot stand for two of the run.
		if f.after.Exists() && !m.Deletes() {
			f.Conflict, claimed[f.after.Path] = f.Conflict || claimed[f.after.Path], true
		}
	}
	return files, nil
}

// followDirectory looks for a new file of the run in the directory to which the target has renamed the file's own.
func (t *Target) followDirectory(ctx context.Context, f *replayed, base tree.Tree, commit tree.Pair) error {
	moved, err := t.trees.FollowDirectory(ctx, tree.Pair{From: base, To: commit.To}, f.Path)
	if moved == "" {
		return err
	}
	f.after.Path = moved
	f.before, f.after.File, err = t.trees.Across(ctx, commit, moved)
	f.Conflict = f.Conflict || object.Exists(f.before) && f.before != f.after.File
	return err
}

// matches reports whether every merge is clean and gives what the commit holds, in bytes and mode.
func (t *Target) matches(ctx context.Context, files []replayed) (bool, error) {
	// Most commits that do not match show it by ids alone.
	if slices.ContainsFunc(files, func(f replayed) bool { return !f.MayGive(f.after.File) }) {
		return false, nil
	}
	return list.All(files, func(f replayed) (bool, error) { return t.trees.Gives(ctx, f.FileMerge, f.after.File) })
}

// paths returns every path that the run touches, by its name in the run and in the commit.
func (c *comparison) paths() []object.Path {
	var paths []object.Path
	for _, f := range c.files {
		paths = append(paths, f.Path, f.after.Path)
	}
	return list.Distinct(paths)
}
