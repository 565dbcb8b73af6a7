package proof

import (
	"context"
	"slices"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/landing"
	"guard.example/guard/proof/internal/list"
)

// This file finds out whether an amend was undone in this clone. Whatever is made of the version from before
// that lacks somebody else's change.

// wentBack reports whether the branch has, after n, had a version that somebody else had already changed, and has not
// taken up n again.
func (v *versions) wentBack(ctx context.Context, n *graph.Node) (bool, error) {
	theirs := -1
	for _, version := range slices.Concat(v.replaced, v.held) {
		if first, seen := v.first[version]; seen && first <= v.first[n] && !v.isYou(v.authorships[version].Committer) {
			theirs = max(theirs, first)
		}
	}
	if theirs < 0 {
		return false, nil
	}
	undone, err := v.undone.Get(theirs, func() (int, error) { return v.lastUndone(ctx, theirs) })
	if err != nil || undone <= v.first[n] || undone > v.last[n] {
		return undone > v.last[n], err
	}
	// n has come again since. That does not help if the branch then returned to what it had made in the meantime.
	return list.Any(v.held, func(version *graph.Node) (bool, error) {
		if v.first[version] <= v.first[n] || v.first[version] >= v.last[n] || v.last[version] <= v.last[n] {
			return false, nil
		}
		current, err := v.isCurrent(ctx, version)
		return !current, err
	})
}

// lastUndone takes the position in the reflog at which somebody else's versions came. It returns the last at which the
// branch had one that lacks their change, or -1.
func (v *versions) lastUndone(ctx context.Context, position int) (int, error) {
	theirs := slices.DeleteFunc(slices.Concat(v.replaced, v.held), func(version *graph.Node) bool {
		first, seen := v.first[version]
		return !seen || first != position || v.isYou(v.authorships[version].Committer)
	})
	earlier := map[uint64][]*graph.Node{}
	for _, version := range v.held {
		if v.first[version] != position && !v.cameAfter(theirs[0], version) {
			earlier[v.edits[version]] = append(earlier[v.edits[version]], version)
		}
	}
	undone := -1
	for _, version := range v.held {
		if v.last[version] <= max(position, undone) {
			continue
		}
		if lacks, err := v.lacks(ctx, version, earlier[v.edits[version]], theirs); err != nil {
			return -1, err
		} else if lacks {
			undone = v.last[version]
		}
	}
	return undone, nil
}

// lacks reports whether a version repeats an earlier one of the same edit, and somebody else has changed that since.
func (v *versions) lacks(ctx context.Context, version *graph.Node, earlier, theirs []*graph.Node) (bool, error) {
	// If their version has that edit too, it does not show which of the two this one was made of.
	if slices.ContainsFunc(theirs, func(their *graph.Node) bool { return v.sameEdit(version, their) }) {
		original, err := v.findCopy(ctx, version, earlier)
		if original == nil {
			return false, err
		}
		earlier = []*graph.Node{original}
	}
	// Nothing is lacking if they only rebased or reworded it.
	hasTheirs := func(n *graph.Node) (bool, error) {
		if current, err := v.isCurrent(ctx, n); current || err != nil {
			return current, err
		}
		found, err := v.findCopy(ctx, n, theirs)
		return found != nil, err
	}
	if unchanged, err := list.All(earlier, hasTheirs); unchanged || err != nil {
		return false, err
	}
	has, err := hasTheirs(version)
	return !has, err
}

// isCurrent reports whether a version makes the same change as a commit that the push replaces.
func (v *versions) isCurrent(ctx context.Context, version *graph.Node) (bool, error) {
	return v.current.Get(version, func() (bool, error) {
		found, err := v.findCopy(ctx, version, v.replaced)
		return found != nil, err
	})
}

// findCopy returns one of the others that makes the same change as n, or nil. That is stricter than sameEdit, which
// does not show that somebody has renamed a file, sorted its lines or converted their ends.
func (v *versions) findCopy(ctx context.Context, n *graph.Node, others []*graph.Node) (*graph.Node, error) {
	// A script may make one edit in hundreds of commits, so the likeliest are replayed first, and the unrelated never.
	var byBoth, byFile, bySubject []*graph.Node
	for _, other := range others {
		switch {
		case !v.sameEdit(n, other):
		case slices.Equal(v.changes[n], v.changes[other]):
			return other, nil
		case v.sameSubject(n, other) && v.shareAFile(n, other):
			byBoth = append(byBoth, other)
		case v.shareAFile(n, other):
			byFile = append(byFile, other)
		case v.sameSubject(n, other):
			bySubject = append(bySubject, other)
		}
	}
	for _, other := range slices.Concat(byBoth, byFile, bySubject) {
		if areCopies, err := landing.AreCopies(ctx, v.graph, v.trees, n, other); err != nil {
			return nil, err
		} else if areCopies {
			return other, nil
		}
	}
	return nil, nil
}
