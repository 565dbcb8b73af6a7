package proof

import (
	"context"
	"iter"
	"maps"
	"slices"
)

// run is consecutive steps of a branch, seen as one change from its base to its tip.
type run struct {
	// base is nil for a run that starts at a root.
	base, tip *node
	// edits holds every path that the run touches, and recent lists them with the latest last, some more than once.
	edits  map[Path]*edit
	recent []Path
}

// edit is what a run does to one path.
type edit struct {
	// base and tip are set if tracked. Otherwise the path is only touched, and the same in both.
	base, tip File
	tracked   bool
	// versions lists what the run's commits have made of the path, one after the other.
	versions []Change
}

func newRun(base *node) *run { return &run{base: base, edits: map[Path]*edit{}} }

func (r *run) edit(path Path) *edit {
	e := r.edits[path]
	if e == nil {
		e = &edit{}
		r.edits[path] = e
	}
	return e
}

// touch notes changes that do not lie on the way from the base to the tip.
func (r *run) touch(changes []Change) {
	for _, change := range changes {
		r.edit(change.Path)
	}
}

// apply moves the tip on by the given changes.
func (r *run) apply(tip *node, changes []Change) {
	r.tip = tip
	for _, change := range changes {
		e := r.edit(change.Path)
		if !e.tracked {
			e.base, e.tracked = change.Old, true
		}
		e.tip, e.versions = change.New, append(e.versions, change)
		r.recent = append(r.recent, change.Path)
	}
}

// extend adds a step to the run.
func (r *run) extend(ctx context.Context, s *search, st step) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	for _, commit := range st.side {
		changes, err := s.ownChanges(ctx, commit)
		if err != nil {
			return err
		}
		for _, change := range changes {
			e := r.edit(change.Path)
			e.versions = append(e.versions, change)
		}
	}
	from := st.commit.firstParent()
	if st.merged != nil {
		for _, e := range r.edits {
			*e = edit{versions: e.versions}
		}
		from, r.base, r.recent = st.merged, st.merged, nil
	}
	changes, err := s.diff(ctx, between(from, st.commit))
	r.apply(st.commit, changes)
	return err
}

// ownChanges returns the paths at which a commit differs from every one of its parents.
func (s *search) ownChanges(ctx context.Context, commit *node) ([]Change, error) {
	changes, err := s.diff(ctx, ownPair(commit))
	for i := 1; i < len(commit.parents) && err == nil; i++ {
		var others []Change
		others, err = s.diff(ctx, between(commit.parents[i], commit))
		differs := make(map[Path]bool, len(others))
		for _, change := range others {
			differs[change.Path] = true
		}
		changes = slices.DeleteFunc(slices.Clone(changes), func(change Change) bool { return !differs[change.Path] })
	}
	return changes, err
}

// changes yields the differences between the base and the tip, the latest first.
func (r *run) changes() iter.Seq[Change] {
	return func(yield func(Change) bool) {
		seen := map[Path]bool{}
		for _, path := range slices.Backward(r.recent) {
			e := r.edits[path]
			if !seen[path] && e.base != e.tip && !yield(Change{path, e.base, e.tip}) {
				return
			}
			seen[path] = true
		}
	}
}

// paths yields every path that the run touches, those of its latest changes first. A path may come more than once.
func (r *run) paths() iter.Seq[Path] {
	return func(yield func(Path) bool) {
		for _, path := range slices.Backward(r.recent[max(0, len(r.recent)-probes):]) {
			if !yield(path) {
				return
			}
		}
		maps.Keys(r.edits)(yield)
	}
}
