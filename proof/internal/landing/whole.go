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

// repeatedWhole returns the revisions of the work that one of the target's repeats as a whole. The sums of both must have been read.
func (c *comparison) repeatedWhole(ctx context.Context, f *revisedFile, theirs []revision) (found []repeat, _ error) {
	byFingerprint := map[uint64][]revision{}
	for _, work := range f.work {
		fingerprint := c.trees.Fingerprint(work.change())
		byFingerprint[fingerprint] = append(byFingerprint[fingerprint], work)
	}
	for _, other := range theirs {
		alike := byFingerprint[c.trees.Fingerprint(other.change())]
		if other.commit == nil || c.after.Has(other.commit) { // After the landing, a pick makes only what is not there yet.
			alike = f.work
		}
		for _, work := range alike {
			if brings, err := c.bringsIntoEffect(ctx, f, other, work); err != nil {
				return nil, err
			} else if brings {
				found = append(found, repeat{other, func(e tree.Entry) (bool, error) { return c.lacksWhole(ctx, f, work, e) }})
			}
		}
	}
	return found, nil
}

func (r revision) change() object.Change { return object.Change{Old: r.old.File, New: r.new.File} }

// bringsIntoEffect reports whether the other revision does that to work which is in effect at neither end of the run.
func (t *Target) bringsIntoEffect(ctx context.Context, f *revisedFile, other, work revision) (bool, error) {
	if !editsContent(work) || !object.Regular(work.old.File, work.new.File) {
		return false, nil
	}
	isIn := func(version tree.Entry) (bool, error) { return t.inEffect(ctx, work, version) }
	picks, err := t.trees.Gives(ctx, tree.FileMerge{Base: work.old.File, Ours: other.old.File, Theirs: work.new.File}, other.new.File)
	if !picks && err == nil {
		picks, err = isIn(other.new) // It may make other edits too.
	}
	if !picks {
		return false, err
	}
	was, err := list.Any([]tree.Entry{other.old, f.reference(), f.base}, isIn)
	return !was && err == nil, err
}

// inEffect reports whether replaying a revision on a version of its file would change nothing.
func (t *Target) inEffect(ctx context.Context, r revision, version tree.Entry) (bool, error) {
	return t.trees.Gives(ctx, tree.FileMerge{Base: r.old.File, Ours: version.File, Theirs: r.new.File}, version.File)
}

// lacksWhole reports whether a version has the work no more. A replay also fails at an edit beside it, so the version
// must not have all the work's new lines either, beyond those that the run ends with.
func (t *Target) lacksWhole(ctx context.Context, f *revisedFile, work revision, version tree.Entry) (bool, error) {
	if has, err := t.inEffect(ctx, work, version); has || err != nil {
		return false, err
	}
	written, err := t.trees.NetDelta(ctx, []object.Change{work.change()})
	if err != nil {
		return false, err
	}
	beyond, err := t.trees.NetDelta(ctx, []object.Change{{Old: f.reference().File, New: version.File}})
	return err == nil && lines.Common(written.Added, beyond.Added) < max(1, written.Added.Distinct()), err
}
