package landing

import (
	"context"
	"maps"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/lines"
	"guard.example/guard/proof/internal/list"
	"guard.example/guard/proof/internal/memo"
	"guard.example/guard/proof/internal/object"
	"guard.example/guard/proof/internal/tree"
)

// This file serves the fourth condition where one side has indented the lines around some undone work, or has moved them
// to another file. repeat.go cannot compare those by their places.

// holdsDisplacedWork reports whether the target has a line that the run wrote into a file and took back: at the landing,
// or at its tip from one of the revisions that the landing lacks.
func (c *comparison) holdsDisplacedWork(ctx context.Context, f *revisedFile, theirs []revision) (bool, error) {
	ends, areText, err := c.trees.Texts(ctx, f.final.File, f.base.File)
	if !areText || !f.final.Exists() {
		return false, err
	}
	t := tracer{c, f, lines.LandmarksOf(ends[0]), ends, &memo.Map[*revision, writing]{}}
	if held, err := t.heldBy(ctx, c.commit, f.landed); held || err != nil {
		return held, err
	}
	came, err := list.Any(theirs, func(r revision) (bool, error) {
		if len(r.commit.Parents) > 1 { // It repeats the revisions that it merges.
			return false, nil
		}
		if landed, err := c.graph.Reaches(c.commit, r.commit); landed || err != nil {
			return false, err
		}
		return t.writtenBy(ctx, tree.Own(r.commit), r)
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

// tracer looks for the lines of a file's undone work, by the landmarks of its final version.
type tracer struct {
	*comparison
	file      *revisedFile
	landmarks lines.Landmarks
	// ends holds that version and the one in the run's base. To write what one of them has is no undone work.
	ends []lines.Text
	// ours holds the results of ownWriting.
	ours *memo.Map[*revision, writing]
}

// heldBy reports whether a commit, which has the given version of the file, has one of the lines.
func (t tracer) heldBy(ctx context.Context, commit *graph.Node, version tree.Entry) (bool, error) {
	return t.writtenBy(ctx, tree.Pair{From: t.run.net.To, To: tree.Of(commit)}, revision{old: t.file.final, new: version})
}

// writtenBy reports whether the pair writes one of the lines. other is what it does to this file.
func (t tracer) writtenBy(ctx context.Context, pair tree.Pair, other revision) (bool, error) {
	changed, err := t.changedLines(ctx, other)
	var nearby []*revision
	for i, work := range t.file.work {
		if !work.new.Exists() || t.landmarks.InBoth(work.superseded.Vicinity, changed.Vicinity) {
			nearby = append(nearby, &t.file.work[i])
		}
	}
	if len(nearby) == 0 || err != nil {
		return false, err
	}
	theirs, err := t.writing(ctx, pair, other)
	if err != nil {
		return false, err
	}
	followed := lines.Traces{}
	found, err := list.Any(nearby, func(work *revision) (bool, error) {
		ours, err := t.ownWriting(ctx, work)
		if ours.written.Meet(theirs.written) || err != nil {
			return err == nil, err
		}
		maps.Copy(followed, ours.written.Beside(theirs.gone))
		return t.writesElsewhere(ctx, ours, theirs.written.Beside(ours.gone))
	})
	if found || err != nil {
		return found, err
	}
	return t.writesElsewhere(ctx, theirs, followed)
}

// writing is what one side does to the file, as a part of what it does to a tree.
type writing struct {
	pair    tree.Pair
	path    object.Path
	written lines.Traces
	gone    lines.Departure
}

func (t tracer) ownWriting(ctx context.Context, work *revision) (writing, error) {
	return t.ours.Get(work, func() (writing, error) {
		pair, _, err := t.ownChanges(ctx, work.commit)
		if err != nil {
			return writing{}, err
		}
		return t.writing(ctx, pair, *work, t.ends...)
	})
}

func (t tracer) writing(ctx context.Context, pair tree.Pair, r revision, known ...lines.Text) (writing, error) {
	texts, areText, err := t.trees.Texts(ctx, r.old.File, r.new.File)
	if !areText {
		return writing{}, err
	}
	return writing{pair, r.new.Path, t.landmarks.Written(texts[0], texts[1], known...), lines.DepartureOf(texts[0], texts[1])}, nil
}

// writesElsewhere reports whether a side writes one of the wanted lines into another file. There may be many to read, so
// only lines whose landmarks have left the file are worth looking for.
func (t tracer) writesElsewhere(ctx context.Context, side writing, wanted lines.Traces) (bool, error) {
	if len(wanted) == 0 {
		return false, nil
	}
	diff, err := t.trees.Diff(ctx, side.pair)
	if err != nil {
		return false, err
	}
	_ = t.trees.ReadSums(ctx, tree.FilesOf(diff)) // One batch. A blob that is needed fails again.
	return list.Any(diff, func(change object.Change) (bool, error) {
		if change.Path == side.path || !object.Exists(change.New) {
			return false, nil
		}
		texts, areText, err := t.trees.Texts(ctx, change.Old, change.New)
		return areText && t.landmarks.WrittenAgain(wanted, texts[0], texts[1]), err
	})
}
