package landing

import (
	"context"
	"slices"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/lines"
	"guard.example/guard/proof/internal/list"
	"guard.example/guard/proof/internal/object"
	"guard.example/guard/proof/internal/tree"
)

// contents is all that the commits of a branch change, whether or not it stays.
type contents struct {
	changes []object.Change
	names   map[object.Path]bool
	// chunks holds each chunk that some change adds or removes. It is nil until it is needed.
	chunks lines.Profile
}

// picks returns those of the commits that do nothing but what the branch did: on its files, or those with the other
// names given, they add and remove only lines that it added or removed, or that it may have moved.
func (b *Branch) picks(ctx context.Context, commits []*graph.Node, names []object.Path) ([]*graph.Node, error) {
	if len(commits) == 0 {
		return nil, nil
	}
	commits = list.Distinct(commits)
	diffs, err := b.trees.CommitDiffs(ctx, commits, nil)
	if err != nil {
		return nil, err
	}
	if err := b.readContents(ctx); err != nil {
		return nil, err
	}
	var near []*graph.Node
	var unread []object.Change
	for i, diff := range diffs {
		if slices.ContainsFunc(diff, func(c object.Change) bool { return !b.made.names[c.Path] && !slices.Contains(names, c.Path) }) {
			continue
		}
		near = append(near, commits[i])
		if _, known := b.deltas.Load(commits[i]); !known {
			unread = append(unread, diff...)
		}
	}
	// One batch is faster than a question for each commit.
	if err := b.trees.ReadSums(ctx, tree.FilesOf(unread)); err != nil {
		return nil, err
	}
	var picks []*graph.Node
	for _, commit := range near {
		if isPick, err := b.madeEveryLine(ctx, commit); err != nil {
			return nil, err
		} else if isPick {
			picks = append(picks, commit)
		}
	}
	return picks, nil
}

func (b *Branch) readContents(ctx context.Context) error {
	if b.made != nil {
		return nil
	}
	made := &contents{names: map[object.Path]bool{}}
	for _, commit := range commitsOf(b.steps) {
		_, changes, err := b.ownChanges(ctx, commit)
		if err != nil {
			return err
		}
		made.changes = append(made.changes, changes...)
	}
	names, err := b.Names(ctx, tree.PathsOf(made.changes)...)
	if err != nil {
		return err
	}
	for _, name := range names {
		made.names[name] = true
	}
	b.made = made
	return nil
}

func (b *Branch) madeEveryLine(ctx context.Context, commit *graph.Node) (bool, error) {
	if b.made.chunks == nil {
		made := []lines.Chunk{}
		err := b.trees.EachEdit(ctx, b.made.changes, func(old, new []lines.Chunk) {
			delta := lines.DeltaOf(old, new)
			made = append(append(made, delta.Removed...), delta.Added...)
		})
		if err != nil {
			return false, err
		}
		b.made.chunks = lines.ProfileOf(made)
	}
	diff, net, err := b.netDelta(ctx, commit)
	isOther := func(chunk lines.Chunk) bool { return !b.made.chunks.Has(chunk) }
	if err != nil || slices.ContainsFunc(net.Removed, isOther) {
		return false, err
	}
	// A line that the branch has moved is in no delta of its own. To pick that move again adds a copy of the line.
	others := slices.DeleteFunc(slices.Clone(net.Added), b.made.chunks.Has)
	for i := 0; i < len(diff) && len(others) > 0; i++ {
		old, err := b.trees.Profiles(ctx, []object.File{diff[i].Old})
		if err != nil {
			return false, err
		}
		others = slices.DeleteFunc(others, old[0].Has)
	}
	return len(others) == 0, nil
}

// netDelta returns a commit's diff, and the chunks that it adds or removes. A line that it only moves to another file is no change.
func (t *Target) netDelta(ctx context.Context, commit *graph.Node) ([]object.Change, lines.Delta, error) {
	diff, err := t.trees.Diff(ctx, tree.Own(commit))
	if err != nil {
		return nil, lines.Delta{}, err
	}
	net, err := t.deltas.Get(commit, func() (lines.Delta, error) {
		net, err := t.trees.NetDelta(ctx, diff)
		return lines.Delta{Removed: slices.Clone(net.Removed), Added: slices.Clone(net.Added)}, err // They are cut from longer lists.
	})
	return diff, net, err
}
