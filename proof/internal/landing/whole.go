package landing

import (
	"context"

	"guard.example/guard/proof/internal/lines"
	"guard.example/guard/proof/internal/list"
	"guard.example/guard/proof/internal/object"
	"guard.example/guard/proof/internal/tree"
)

// This file serves the fourth condition where the target has a whole revision of the run, as after a cherry-pick.
// repeat.go can miss that if the run has since moved those lines, because a diff may show their neighbours as what has moved.

// repeatedWhole returns the revisions of the work that one of the target's repeats as a whole.
func (c *comparison) repeatedWhole(ctx context.Context, f *revisedFile, theirs []revision) (found []repeat, _ error) {
	byFingerprint := map[uint64][]revision{}
	for _, work := range f.work {
		fingerprint := c.trees.Fingerprint(work.change()) // The sums have been read ahead.
		byFingerprint[fingerprint] = append(byFingerprint[fingerprint], work)
	}
	for _, other := range theirs {
		// One that stands for many commits does more than the work, and a pick after the landing may do less.
		alike := f.work
		if other.commit != nil && !c.after.Has(other.commit) {
			alike = byFingerprint[c.trees.Fingerprint(other.change())]
		}
		for _, work := range alike {
			if repeats, err := c.repeatsWhole(ctx, f, other, work); err != nil {
				return nil, err
			} else if repeats {
				found = append(found, repeat{other, func(e tree.Entry) (bool, error) { return c.lacksWhole(ctx, f, other, work, e) }})
			}
		}
	}
	return found, context.Cause(ctx)
}

func (r revision) change() object.Change { return object.Change{Old: r.old.File, New: r.new.File} }

// repeatsWhole reports whether a revision of the target brings in some work that is in effect at neither end of the run.
func (c *comparison) repeatsWhole(ctx context.Context, f *revisedFile, other, work revision) (bool, error) {
	changed, err := c.changedLines(ctx, other)
	if !changed.areText || !work.superseded.Vicinity.Overlaps(changed.Vicinity) || ctx.Err() != nil {
		return false, err
	}
	// Before the landing it may make other edits too. After it, to remove a later edit of the run is not to pick this one.
	before := other.new
	if other.commit != nil && c.after.Has(other.commit) {
		before = other.old
	}
	if gives, err := c.replayGives(ctx, work, before, other.new); !gives {
		return false, err
	}
	inEffect, err := list.Any([]tree.Entry{other.old, f.reference(), f.base}, func(version tree.Entry) (bool, error) {
		return c.replayGives(ctx, work, version, version)
	})
	return !inEffect && err == nil, err
}

// replayGives reports whether a revision, replayed on one version of its file, gives another. One that is in effect changes nothing.
func (t *Target) replayGives(ctx context.Context, r revision, on, want tree.Entry) (bool, error) {
	return t.trees.Gives(ctx, tree.FileMerge{Base: r.old.File, Ours: on.File, Theirs: r.new.File}, want.File)
}

// lacksWhole reports whether a version has the work no more. A replay also fails at an edit beside it, so the version
// must not have all the work's new lines either, beyond those that the run ends with.
func (t *Target) lacksWhole(ctx context.Context, f *revisedFile, other, work revision, version tree.Entry) (bool, error) {
	if inEffect, err := t.replayGives(ctx, work, version, version); inEffect || err != nil {
		return false, err
	}
	beyond, err := t.trees.NetDelta(ctx, []object.Change{{Old: f.reference().File, New: version.File}})
	if err != nil {
		return false, err
	}
	// Work that only moves lines has no new ones, but its pick may have.
	for _, r := range [...]revision{work, other} {
		if written, err := t.trees.NetDelta(ctx, []object.Change{r.change()}); len(written.Added) > 0 || err != nil {
			return err == nil && lines.Common(written.Added, beyond.Added) < written.Added.Distinct(), err
		}
	}
	return true, nil
}
