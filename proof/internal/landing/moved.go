package landing

import (
	"context"

	"guard.example/guard/proof/internal/list"
	"guard.example/guard/proof/internal/object"
	"guard.example/guard/proof/internal/tree"
)

// movedInstead reports whether the run deletes a file that the commit has under another name. The target may have
// moved it in steps, changed it beyond recognition in between, or moved it in this very commit.
func (c *comparison) movedInstead(ctx context.Context, f replayed, placed map[object.Path]bool) (bool, error) {
	if !object.Exists(f.Base) || !f.Deletes() {
		return false, nil
	}
	if _, err := c.Names(ctx, f.Path); err != nil {
		return false, err
	}
	// In a renamed directory, a file of the same name is the same file however it was changed.
	beside, err := c.trees.FollowDirectory(ctx, tree.Pair{From: c.run.net.From, To: tree.Of(c.commit)}, f.Path)
	if err != nil {
		return false, err
	}
	for names, i := list.Distinct([]object.Path{f.Path, beside}), 0; i < len(names); i++ {
		if placed[names[i]] {
			continue
		}
		if file, err := c.trees.At(ctx, tree.Of(c.commit), names[i]); object.Exists(file) || err != nil {
			return err == nil, err
		}
		for _, change := range c.Changes(names[i]) {
			moved, err := c.movedBeforeLanding(ctx, change)
			if err != nil {
				return false, err
			}
			names = list.Distinct(append(names, moved.Path))
		}
	}
	return false, nil
}

// movedBeforeLanding returns where a change has moved its file, if the commit has that change and the run does not.
func (c *comparison) movedBeforeLanding(ctx context.Context, change Change) (tree.Entry, error) {
	if object.Exists(change.New) {
		return tree.Entry{}, nil
	}
	moved, err := c.trees.Follow(ctx, tree.Own(change.Commit), change.Path)
	if !moved.Exists() && err == nil {
		moved, err = c.trees.Overwritten(ctx, tree.Own(change.Commit), change.Old)
	}
	if !moved.Exists() {
		return tree.Entry{}, err
	}
	if inRun, err := c.graph.Reaches(c.run.last, change.Commit); inRun || err != nil {
		return tree.Entry{}, err
	}
	if inCommit, err := c.graph.Reaches(c.commit, change.Commit); !inCommit {
		return tree.Entry{}, err
	}
	return moved, nil
}
