package proof

import "context"

// losesUndo reports whether the run took back some of its own work on a file, and the target has that work without
// the undo. landing is the commit that matches the run's replay.
//
// Work and its undo cancel out inside one run, so no replay sees them. But the work may have been picked by itself:
// before the landing, which then leaves it in place, or after it.
func (b *branch) losesUndo(ctx context.Context, r *run, f *replayed, landing *node) (bool, error) {
	if f.edit == nil {
		return false, nil
	}
	for i, version := range f.edit.versions {
		if version.New == f.theirs {
			continue
		}
		// What the run did after this version must be in effect at the landing.
		rest, err := b.merge(ctx, version.New, f.after, f.theirs, f.after, true)
		if rest == differs || err != nil {
			return true, err
		}
		for _, start := range starts(f, i) {
			work := Change{version.Path, start, version.New}
			if lost, err := b.pickedAlone(ctx, r, work, f.theirs, landing, rest); lost || err != nil {
				return true, err
			}
		}
	}
	return false, nil
}

// longestPick is how many of a run's changes to one file are looked for as one pick, unless that starts at the base.
const longestPick = 8

// starts returns the versions from which a pick that ends with version i may have started.
func starts(f *replayed, i int) []File {
	files := []File{f.base}
	for _, version := range f.edit.versions[max(0, i+1-longestPick) : i+1] {
		if version.Old != files[len(files)-1] {
			files = append(files, version.Old)
		}
	}
	return files
}

// pickedAlone reports whether work that the run's tip no longer holds was picked into the target, and stays there.
// rest is how the run's later changes compare with the landing.
func (b *branch) pickedAlone(ctx context.Context, r *run, work Change, tip File, landing *node, rest outcome) (bool, error) {
	if work.Old == work.New {
		return false, nil
	}
	picks, err := b.index.sameEdit(ctx, work)
	if err != nil {
		return false, err
	}
	for _, pick := range picks {
		if b.graph.reaches(r.tip, pick.commit) || rest == matches && b.graph.reaches(landing, pick.commit) {
			continue
		}
		picked, err := b.gives(ctx, work.Old, pick.old, work.New, pick.new)
		if err != nil {
			return false, err
		}
		if picked {
			held, err := b.gives(ctx, work.Old, tip, work.New, tip)
			return !held, err
		}
	}
	return false, nil
}
