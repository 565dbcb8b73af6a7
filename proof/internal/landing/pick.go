package landing

import (
	"context"
	"slices"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/lines"
	"guard.example/guard/proof/internal/list"
	"guard.example/guard/proof/internal/object"
)

// contents is all that the commits of a branch change, whether or not it stays.
type contents struct {
	changes []object.Change
	names   map[object.Path]bool
	// chunks is nil until it is needed.
	chunks map[lines.Chunk]bool
}

// picks returns those of the commits that do nothing but what the branch did: on its files, or those with the other
// names given, they add and remove only lines that it added or removed.
func (b *Branch) picks(ctx context.Context, commits []*graph.Node, names []object.Path) ([]*graph.Node, error) {
	if len(commits) == 0 {
		return nil, nil
	}
	commits = list.Distinct(commits)
	diffs, err := b.ownDiffs(ctx, commits, nil)
	if err != nil {
		return nil, err
	}
	if err := b.readContents(ctx); err != nil {
		return nil, err
	}
	var picks []*graph.Node
	for i, diff := range diffs {
		if slices.ContainsFunc(diff, func(c object.Change) bool { return !b.made.names[c.Path] && !slices.Contains(names, c.Path) }) {
			continue
		}
		if isPick, err := b.madeEveryLine(ctx, diff); err != nil {
			return nil, err
		} else if isPick {
			picks = append(picks, commits[i])
		}
	}
	return picks, nil
}

func (b *Branch) readContents(ctx context.Context) error {
	if b.made != nil {
		return nil
	}
	made := &contents{names: map[object.Path]bool{}}
	var paths []object.Path
	for _, commit := range commitsOf(b.steps) {
		_, changes, err := b.ownChanges(ctx, commit)
		if err != nil {
			return err
		}
		for _, change := range changes {
			made.changes, paths = append(made.changes, change), append(paths, change.Path)
		}
	}
	names, err := b.Names(ctx, paths...)
	if err != nil {
		return err
	}
	for _, name := range names {
		made.names[name] = true
	}
	b.made = made
	return nil
}

func (b *Branch) madeEveryLine(ctx context.Context, diff []object.Change) (bool, error) {
	if b.made.chunks == nil {
		chunks := map[lines.Chunk]bool{}
		if err := b.eachChunk(ctx, b.made.changes, func(c lines.Chunk, _ int) { chunks[c] = true }); err != nil {
			return false, err
		}
		b.made.chunks = chunks
	}
	// Counted over the whole commit, so that a line which it only moves to another file is no change.
	counts := map[lines.Chunk]int{}
	err := b.eachChunk(ctx, diff, func(c lines.Chunk, side int) { counts[c] += side })
	for chunk, count := range counts {
		if count != 0 && !b.made.chunks[chunk] {
			return false, err
		}
	}
	return true, err
}

// eachChunk calls visit with +1 for each chunk that a change adds, and with -1 for each that it removes.
func (t *Target) eachChunk(ctx context.Context, changes []object.Change, visit func(c lines.Chunk, side int)) error {
	const batch = 256
	for changes := range slices.Chunk(changes, batch) {
		var files []object.File
		for _, change := range changes {
			files = append(files, change.Old, change.New)
		}
		profiles, err := t.trees.Profiles(ctx, files)
		if err != nil {
			return err
		}
		for pair := range slices.Chunk(profiles, 2) {
			pair[0].Compare(pair[1], func(c lines.Chunk, side int) {
				if side != 0 {
					visit(c, side)
				}
			})
		}
	}
	return nil
}
