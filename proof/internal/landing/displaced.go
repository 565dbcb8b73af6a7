package landing

import (
	"context"
	"maps"
	"slices"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/lines"
	"guard.example/guard/proof/internal/list"
	"guard.example/guard/proof/internal/memo"
	"guard.example/guard/proof/internal/object"
	"guard.example/guard/proof/internal/tree"
)

// This file serves the fourth condition where one side has indented the lines around some undone work, or has moved them
// to another file. repeat.go cannot compare those by their places.

// holdsDisplacedWork reports whether the target has an edit that the run made in a file and took back: at the landing,
// or at its tip from one of the revisions that the landing lacks.
func (c *comparison) holdsDisplacedWork(ctx context.Context, f *revisedFile, theirs []revision) (bool, error) {
	if !f.final.Exists() {
		return false, nil
	}
	ends, areText, err := c.trees.Texts(ctx, f.final.File, f.base.File)
	if !areText {
		return false, err
	}
	t := &tracer{comparison: c, file: f, landmarks: lines.LandmarksOf(ends[0]), ends: ends, worked: map[lines.Mark]bool{}}
	for _, work := range f.work {
		for _, mark := range work.superseded.Changed {
			t.worked[mark] = true
		}
	}
	if held, err := t.heldBy(ctx, c.commit, f.landed); held || err != nil {
		return held, err
	}
	came, err := list.Any(theirs, func(r revision) (bool, error) {
		if may, err := t.mayRepeat(ctx, r); !may {
			return false, err
		}
		if landed, err := c.graph.Reaches(c.commit, r.commit); landed || err != nil {
			return false, err
		}
		return t.madeBy(ctx, tree.Own(r.commit), r)
	})
	if !came {
		return false, err
	}
	atTip, err := c.trees.Follow(ctx, tree.Pair{From: c.run.net.To, To: tree.Of(c.tip)}, f.final.Path)
	if err != nil {
		return false, err
	}
	return t.heldBy(ctx, c.tip, atTip)
}

// tracer looks for the edits of a file's undone work, by the landmarks of its final version.
type tracer struct {
	*comparison
	file      *revisedFile
	landmarks lines.Landmarks
	// ends holds that version and the one in the run's base. To make what one of them has is no undone work.
	ends []lines.Text
	// worked holds the lines that the work adds or removes.
	worked map[lines.Mark]bool
	// ours holds the results of ourSide.
	ours memo.Map[*revision, side]
}

// side is what the run or the target does to the file, as a part of what it does to a tree.
type side struct {
	pair   tree.Pair
	path   object.Path
	traces lines.Traces
	// left holds the landmarks that leave the file in blocks.
	left lines.Set
}

// mayRepeat passes over most of the target's revisions: those that have no line in common with the work, and merges, which
// repeat the revisions that they bring in.
func (t *tracer) mayRepeat(ctx context.Context, r revision) (bool, error) {
	if len(r.commit.Parents) > 1 {
		return false, nil
	}
	changed, err := t.changedLines(ctx, r)
	return slices.ContainsFunc(changed.Changed, func(mark lines.Mark) bool { return t.worked[mark] }), err
}

// heldBy reports whether a commit, which has the given version of the file, has one of the edits.
func (t *tracer) heldBy(ctx context.Context, commit *graph.Node, version tree.Entry) (bool, error) {
	return t.madeBy(ctx, tree.Pair{From: t.run.net.To, To: tree.Of(commit)}, revision{old: t.file.final, new: version})
}

// madeBy reports whether the pair makes one of the edits. other is what it does to this file.
func (t *tracer) madeBy(ctx context.Context, pair tree.Pair, other revision) (bool, error) {
	nearby, err := t.workNear(ctx, other)
	if len(nearby) == 0 {
		return false, err
	}
	theirs, err := t.sideOf(ctx, pair, other)
	if err != nil {
		return false, err
	}
	undone := lines.Traces{}
	found, err := list.Any(nearby, func(work *revision) (bool, error) {
		ours, err := t.ourSide(ctx, work)
		if ours.traces.Meet(theirs.traces) || err != nil {
			return err == nil, err
		}
		maps.Copy(undone, ours.traces)
		// The run may have made the edit as it moved the lines to another file.
		return t.movesAndMakes(ctx, ours, theirs.traces)
	})
	if found || err != nil {
		return found, err
	}
	// Or the target has moved them, and has the edit there.
	return t.movesAndMakes(ctx, theirs, undone)
}

// workNear returns the revisions of the work that may have a trace in common with another revision.
func (t *tracer) workNear(ctx context.Context, other revision) (nearby []*revision, _ error) {
	changed, err := t.changedLines(ctx, other)
	if len(changed.Vicinity) == 0 {
		return nil, err
	}
	for i, work := range t.file.work {
		if !work.new.Exists() || t.landmarks.AnyIn(work.superseded.Vicinity.Shared(changed.Vicinity)) {
			nearby = append(nearby, &t.file.work[i])
		}
	}
	return nearby, nil
}

func (t *tracer) ourSide(ctx context.Context, work *revision) (side, error) {
	return t.ours.Get(work, func() (side, error) {
		pair, _, err := t.ownChanges(ctx, work.commit)
		if err != nil {
			return side{}, err
		}
		return t.sideOf(ctx, pair, *work, t.ends...)
	})
}

// sideOf leaves out the traces that one of the known versions has.
func (t *tracer) sideOf(ctx context.Context, pair tree.Pair, r revision, known ...lines.Text) (side, error) {
	texts, areText, err := t.trees.Texts(ctx, r.old.File, r.new.File)
	if !areText {
		return side{}, err
	}
	old, new := texts[0], texts[1]
	return side{pair, r.new.Path, t.landmarks.Traces(old, new, known...), t.landmarks.Blocks(lines.OnlyIn(old, new))}, nil
}

// movesAndMakes reports whether a side moves lines to another file, and makes one of the edits among them.
func (t *tracer) movesAndMakes(ctx context.Context, s side, edits lines.Traces) (bool, error) {
	if edits = edits.Beside(s.left); len(edits) == 0 {
		return false, nil
	}
	arrivals, err := t.arrivalsIn(ctx, s.pair)
	if err != nil {
		return false, err
	}
	return list.Any(arrivals, func(a arrival) (bool, error) {
		moved := t.landmarks.Blocks(s.left.Shared(a.lines))
		if len(moved) == 0 || a.Path == s.path {
			return false, nil
		}
		texts, areText, err := t.trees.Texts(ctx, a.Old, a.New)
		return areText && t.landmarks.Arrived(edits.Beside(moved), texts[0], texts[1]), err
	})
}

// arrival is a change with the lines that it brings to its file.
type arrival struct {
	object.Change
	lines lines.Set
}

// arrivalsIn reads every file that a pair changes, once for all the files of the run.
func (c *comparison) arrivalsIn(ctx context.Context, pair tree.Pair) ([]arrival, error) {
	return c.arrivals.Get(pair, func() (arrivals []arrival, _ error) {
		diff, err := c.trees.Diff(ctx, pair)
		if err != nil {
			return nil, err
		}
		diff = slices.DeleteFunc(slices.Clone(diff), func(change object.Change) bool { return !object.Exists(change.New) })
		_ = c.trees.ReadSums(ctx, tree.FilesOf(diff)) // One batch. A blob that is needed fails again.
		for _, change := range diff {
			if texts, areText, err := c.trees.Texts(ctx, change.Old, change.New); err != nil {
				return nil, err
			} else if areText {
				arrivals = append(arrivals, arrival{change, lines.OnlyIn(texts[1], texts[0])})
			}
		}
		return arrivals, nil
	})
}
