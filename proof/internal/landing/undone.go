package landing

import (
	"cmp"
	"context"
	"slices"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/lines"
	"guard.example/guard/proof/internal/list"
	"guard.example/guard/proof/internal/object"
	"guard.example/guard/proof/internal/tree"
)

// This file serves the fourth condition. It finds the revisions of each file that the run went on to change, and the
// target's revisions of the same file. Whether one repeats the other is in repeat.go.

// revision is what one commit does to one file, which it may also rename.
type revision struct {
	// commit is nil if the revision stands for all that the target has done.
	commit   *graph.Node
	old, new tree.Entry
	// superseded marks those of its edits that the run may have taken back.
	superseded lines.MarkedEdits
}

func oldestFirst(a, b revision) int { return graph.OldestFirst(a.commit, b.commit) }

// revisionOf returns the revision that a change belongs to. Of the two changes in a rename, the deletion has none.
func (t *Target) revisionOf(ctx context.Context, commit *graph.Node, pair tree.Pair, change object.Change) (*revision, error) {
	r := &revision{commit: commit, old: tree.Entry{Path: change.Path, File: change.Old}, new: tree.Entry{Path: change.Path, File: change.New}}
	var err error
	switch {
	case !r.old.Exists():
		r.old, err = t.trees.Follow(ctx, pair.Reversed(), change.Path)
	case !r.new.Exists():
		r.new, err = t.trees.Follow(ctx, pair, change.Path)
		if r.new.Exists() {
			return nil, err
		}
	}
	return r, err
}

// revisedFile is a file that the run does not leave as one of its commits had it.
type revisedFile struct {
	// base, final and landed are the file in the run's base, in its last commit and in the commit compared.
	base, final, landed tree.Entry
	// work holds the run's revisions whose result is not the final one.
	work []revision
	// names holds the paths under which the target may have the file.
	names []object.Path
	// runsNames maps a path in a directory that the target has renamed to the path that the run gave the file.
	runsNames map[object.Path]object.Path
}

func (c *comparison) revisedFiles(ctx context.Context) ([]*revisedFile, error) {
	var files []*revisedFile
	byPath := map[object.Path]*revisedFile{}
	for _, commit := range c.run.commits[:len(c.run.commits)-1] {
		pair, changes, err := c.ownChanges(ctx, commit)
		if err != nil {
			return nil, err
		}
		for _, change := range changes {
			work, f, err := c.revised(ctx, commit, pair, change, byPath)
			if err != nil {
				return nil, err
			}
			if work != nil {
				files, f.work, f.names = append(files, f), append(f.work, *work), append(f.names, work.old.Path, work.new.Path)
			}
		}
	}
	return list.Distinct(files), nil
}

// revised returns the revision of one of the run's changes, unless it is final, and the file that it belongs to.
func (c *comparison) revised(
	ctx context.Context, commit *graph.Node, pair tree.Pair, change object.Change, byPath map[object.Path]*revisedFile,
) (*revision, *revisedFile, error) {
	atPath, err := c.trees.At(ctx, c.run.net.To, change.Path)
	if atPath == change.New && object.Exists(atPath) || err != nil {
		return nil, nil, err
	}
	work, err := c.revisionOf(ctx, commit, pair, change)
	if work == nil || err != nil {
		return nil, nil, err
	}
	holder := pair.To
	if !work.new.Exists() {
		holder = pair.From
	}
	final, err := c.trees.Follow(ctx, tree.Pair{From: holder, To: c.run.net.To}, change.Path)
	// A path that stays empty does not make a deletion final: a merge may have brought the file back where the target moved it.
	if atPath == change.New && !final.Exists() {
		return nil, nil, err
	}
	key := cmp.Or(final.Path, change.Path)
	if byPath[key] == nil && err == nil {
		byPath[key], err = c.newRevisedFile(ctx, holder, change.Path, final)
	}
	return work, byPath[key], err
}

// newRevisedFile follows the file that a tree of the run holds at a path into the run's base and into the target.
func (c *comparison) newRevisedFile(ctx context.Context, holder tree.Tree, path object.Path, final tree.Entry) (f *revisedFile, err error) {
	f = &revisedFile{final: final}
	if f.base, err = c.trees.Follow(ctx, tree.Pair{From: holder, To: c.run.net.From}, path); err != nil {
		return nil, err
	}
	if final.Exists() {
		holder, path = c.run.net.To, final.Path // That version is the most like the target's.
	} else if f.names, err = c.namesAtTip(ctx, holder, path); err != nil {
		return nil, err
	}
	if f.landed, err = c.trees.Follow(ctx, tree.Pair{From: holder, To: tree.Of(c.commit)}, path); err != nil {
		return nil, err
	}
	f.names = append(f.names, f.base.Path, final.Path, f.landed.Path)
	return f, nil
}

// namesAtTip returns where the target's tip may have a file that the run no longer has: the file that is most like it,
// and its place in a renamed directory.
func (t *Target) namesAtTip(ctx context.Context, holder tree.Tree, path object.Path) ([]object.Path, error) {
	since := tree.Pair{From: holder, To: tree.Of(t.tip)}
	like, err := t.trees.Follow(ctx, since, path)
	if err != nil {
		return nil, err
	}
	moved, err := t.trees.FollowDirectory(ctx, since, path)
	return []object.Path{like.Path, moved}, err
}

// followDirectories serves a file that the run has renamed. A pick puts it in the directory that the target has by then.
func (c *comparison) followDirectories(ctx context.Context, f *revisedFile) error {
	paths := []object.Path{f.final.Path}
	for _, work := range f.work {
		paths = append(paths, work.new.Path)
	}
	if paths = list.Distinct(paths); len(paths) < 2 {
		return nil
	}
	f.runsNames = map[object.Path]object.Path{}
	for _, commit := range []*graph.Node{c.commit, c.tip} {
		for _, path := range paths {
			moved, err := c.trees.FollowDirectory(ctx, tree.Pair{From: c.run.net.From, To: tree.Of(commit)}, path)
			if err != nil {
				return err
			}
			// The run itself may have renamed the directory.
			if moved != "" && !slices.Contains(paths, moved) {
				f.names, f.runsNames[moved] = append(f.names, moved), path
			}
		}
	}
	return nil
}

// hasWorkWithoutUndo reports whether the target has some of the file's undone work, and not the undo.
func (c *comparison) hasWorkWithoutUndo(ctx context.Context, f *revisedFile) (bool, error) {
	if err := c.followDirectories(ctx, f); err != nil {
		return false, err
	}
	names, err := c.Names(ctx, f.names...)
	if err != nil {
		return false, err
	}
	var changes []Change
	for _, name := range names {
		for _, change := range c.Changes(name) {
			if !c.reached.Has(change.Commit) {
				changes = append(changes, change)
			}
		}
	}
	if f.landed == f.final && !slices.ContainsFunc(changes, func(change Change) bool { return change.Commit != c.commit }) {
		return false, nil
	}
	// This comes first because it reads only the run's own blobs. A partial clone would have to fetch the target's.
	if err := c.dropKeptWork(ctx, f); len(f.work) == 0 || err != nil {
		return false, err
	}
	theirs, err := c.possiblePicks(ctx, changes, names)
	if err != nil || len(theirs) == 0 && f.landed == f.final {
		return false, err
	}
	// What the commit holds on top of the run is there at the landing, however it came.
	if held, err := c.repeats(ctx, f, []revision{{old: f.final, new: f.landed}}); len(held) > 0 || err != nil {
		return err == nil, err
	}
	if held, err := c.holdsDisplacedWork(ctx, f, theirs); held || err != nil {
		return held, err
	}
	repeats, err := c.repeats(ctx, f, theirs)
	if err != nil {
		return false, err
	}
	undone, err := list.All(repeats, func(r repeat) (bool, error) { return c.undoneLater(ctx, r, changes) })
	return !undone && err == nil, err
}

// possiblePicks returns the revisions that may have brought the run's work in. The landing is known to hold only the replay.
// A commit after it that also does something that the branch never did is the target's own.
func (c *comparison) possiblePicks(ctx context.Context, changes []Change, names []object.Path) ([]revision, error) {
	var later []*graph.Node
	for _, change := range changes {
		if c.after.Has(change.Commit) && change.Commit != c.commit {
			later = append(later, change.Commit)
		}
	}
	picks, err := c.picks(ctx, later, names)
	if err != nil {
		return nil, err
	}
	return c.revisions(ctx, changes, func(commit *graph.Node) bool { return !c.after.Has(commit) || slices.Contains(picks, commit) })
}

// undoneLater reports whether one of the changes comes after a repeat, in the same file, and takes it back.
func (t *Target) undoneLater(ctx context.Context, r repeat, changes []Change) (bool, error) {
	after, firstParents := t.graph.Descendants(r.by.commit), map[*graph.Node]bool{}
	for n := t.tip; n != nil && after.Has(n); n = n.FirstParent() {
		firstParents[n] = true
	}
	// A merge may throw away the undo on a side branch. If it brings the undo in, it is a revision that undoes.
	later, err := t.revisions(ctx, changes, func(commit *graph.Node) bool {
		return commit != r.by.commit && after.Has(commit) && (firstParents[commit] || !firstParents[r.by.commit])
	})
	if err != nil {
		return false, err
	}
	slices.SortStableFunc(later, oldestFirst)
	path := cmp.Or(r.by.new.Path, r.by.old.Path)
	return list.Any(later, func(next revision) (bool, error) {
		if cmp.Or(next.old.Path, next.new.Path) != path {
			return false, nil
		}
		path = cmp.Or(next.new.Path, path)
		return r.goneFrom(next.new)
	})
}

// revisions returns the revisions of the changes whose commits are wanted.
func (t *Target) revisions(ctx context.Context, changes []Change, wanted func(*graph.Node) bool) ([]revision, error) {
	var revisions []revision
	for _, change := range changes {
		if !wanted(change.Commit) {
			continue
		}
		r, err := t.revisionOf(ctx, change.Commit, tree.Own(change.Commit), *change.Change)
		if err != nil {
			return nil, err
		}
		if r != nil {
			revisions = append(revisions, *r)
		}
	}
	return revisions, nil
}
