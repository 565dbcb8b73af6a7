package search

import (
	"context"
	"slices"
	"strings"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/list"
	"guard.example/guard/proof/internal/object"
	"guard.example/guard/proof/internal/tree"
)

// targetLacks reports whether the whole branch changes a file that the target never touches. Then no cut of it can land,
// unless a lease excuses the change. That ends most searches in a branch that forked long before this one.
func (b *branch) targetLacks(whole *run) bool {
	for path, change := range whole.net {
		untouched := len(b.Changes(path))+len(b.find.elsewhere[path]) == 0
		// A new file may be in a renamed directory.
		if b.Leased == nil && change.Old != change.New && untouched && (object.Exists(change.Old) || b.NeverChanges(path)) {
			return b.find.hopeless.Store(b.Branch, true)
		}
	}
	return false
}

// plainlyLacks reports whether a single file shows that a commit is not the landing of a run. Most candidates end here,
// at their first file, where the comparison would line up every file and look for renames first.
func (b *branch) plainlyLacks(ctx context.Context, r *run, commit *graph.Node) (bool, error) {
	if lacks, err := b.idsDiffer(ctx, r, commit); lacks || err != nil {
		return lacks, err
	}
	return b.anyChange(r, func(change object.Change) (bool, error) {
		before, after, err := b.find.trees.Across(ctx, tree.Own(commit), change.Path)
		if !object.Regular(change.Old, change.New, before, after) || err != nil {
			return false, err
		}
		gives, err := b.find.trees.Gives(ctx, tree.FileMerge{Base: change.Old, Ours: before, Theirs: change.New}, after)
		return !gives, err
	})
}

// idsDiffer is plainlyLacks as far as it can be told without reading a blob.
func (b *branch) idsDiffer(ctx context.Context, r *run, commit *graph.Node) (bool, error) {
	// A new file may be in a renamed directory. For a part of a branch, that is too dear to find out.
	if len(r.net) > probes && r.end-r.start < b.Len() {
		lacks, err := list.Any(r.samples(), func(change object.Change) (bool, error) {
			if object.Exists(change.Old) || !object.Exists(change.New) {
				return false, nil
			}
			_, after, err := b.find.trees.Across(ctx, tree.Own(commit), change.Path)
			return !object.Exists(after), err
		})
		if lacks || err != nil {
			return lacks, err
		}
	}
	return b.anyChange(r, func(change object.Change) (bool, error) { return b.lacksChange(ctx, r, commit, change) })
}

// anyChange reports whether some net change of the run is lacking. It starts with the one that was lacking last time.
func (b *branch) anyChange(r *run, lacking func(object.Change) (bool, error)) (bool, error) {
	lacks := func(path object.Path) (bool, error) {
		if change := r.net[path]; change.Old != change.New {
			return lacking(change)
		}
		return false, nil
	}
	if found, err := lacks(b.lacked); found || err != nil {
		return found, err
	}
	for _, path := range slices.Backward(r.order) {
		if found, err := lacks(path); found || err != nil {
			b.lacked = path
			return found, err
		}
	}
	return false, nil
}

func (b *branch) lacksChange(ctx context.Context, r *run, commit *graph.Node, change object.Change) (bool, error) {
	before, after, err := b.find.trees.Across(ctx, tree.Own(commit), change.Path)
	merge := tree.FileMerge{Base: change.Old, Ours: before, Theirs: change.New}
	switch {
	case object.Exists(change.Old):
		renamed := !object.Exists(before) || !object.Exists(after) || !object.Exists(change.New)
		return after == change.Old || !renamed && !merge.MayGive(after), err
	case object.Exists(after):
		return !r.deletes && !merge.MayGive(after), err
	default:
		// Only a directory that the base has can have been renamed since.
		return !object.Exists(before) && (r.base == tree.Tree{} || !strings.Contains(string(change.Path), "/")), err
	}
}
