package tree

import (
	"context"
	"maps"
	"slices"
	"sort"
	"strings"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/list"
	"guard.example/guard/proof/internal/object"
)

func byPath(a, b object.Change) int { return strings.Compare(string(a.Path), string(b.Path)) }

func find(diff []object.Change, path object.Path) (int, bool) {
	return sort.Find(len(diff), func(i int) int { return strings.Compare(string(path), string(diff[i].Path)) })
}

// Diffs returns the diffs of commits, in one batch. Given paths, it may leave out the others, and remembers nothing.
func (s *Store) Diffs(ctx context.Context, pairs []Pair, paths []object.Path) ([][]object.Change, error) {
	diffs, unread := make([][]object.Change, len(pairs)), map[ends][]int{}
	var asked []ends
	for i, pair := range pairs {
		key := pair.commits().ends()
		if diff, known := s.knownDiff(pair.commits()); known || key.from == key.to {
			diffs[i] = diff
			continue
		}
		unread[key] = append(unread[key], i)
		if len(unread[key]) == 1 {
			asked = append(asked, key)
		}
	}
	if len(asked) == 0 {
		return diffs, nil
	}
	// Trees of about the same age are stored as deltas of each other.
	slices.SortFunc(asked, func(a, b ends) int { return graph.ReadOrder(a.to.commit, b.to.commit) })
	ids := make([]object.Pair, len(asked))
	for i, key := range asked {
		ids[i] = object.Pair{From: key.from.id(), To: key.to.id()}
	}
	read, err := s.source.Changes(ctx, ids, paths)
	if err != nil {
		return nil, err
	}
	for i, diff := range read {
		slices.SortFunc(diff, byPath)
		if len(paths) == 0 {
			s.remember(asked[i], diff, len(pairs) > 1)
		}
		for _, position := range unread[asked[i]] {
			diffs[position] = diff
		}
	}
	return diffs, nil
}

// CommitDiffs is Diffs for each commit against its first parent.
func (s *Store) CommitDiffs(ctx context.Context, commits []*graph.Node, paths []object.Path) ([][]object.Change, error) {
	pairs := make([]Pair, len(commits))
	for i, commit := range commits {
		pairs[i] = Own(commit)
	}
	return s.Diffs(ctx, pairs, paths)
}

// remember keeps a commit's diff against a parent for good, and those of a batch, which was read ahead to be used later.
func (s *Store) remember(commits ends, diff []object.Change, inBatch bool) {
	from, to := commits.from.commit, commits.to.commit
	fromParent := slices.Contains(to.Parents, from)
	if fromParent {
		s.lineage.add(from, to, diff)
	}
	if fromParent || inBatch {
		s.diffs.Store(commits, diff)
	} else {
		s.otherDiffs.Store(commits, diff, 1+len(diff))
	}
}

func (s *Store) knownDiff(pair Pair) (diff []object.Change, known bool) {
	if diff, known = s.diffs.Load(pair.ends()); known {
		return diff, true
	}
	return s.otherDiffs.Load(pair.ends())
}

// Diff returns the paths at which two trees differ, in order. The caller must not change the result.
func (s *Store) Diff(ctx context.Context, pair Pair) (diff []object.Change, err error) {
	diff, known := s.knownDiff(pair)
	if known || pair.From == pair.To {
		return diff, nil
	}
	_, reverseKnown := s.knownDiff(pair.Reversed())
	switch {
	case reverseKnown, pair.To == Tree{}: // A source takes an empty tree only on the left.
		return s.reversedDiff(ctx, pair)
	case pair.From.merged != nil || pair.To.merged != nil:
		return s.diffs.Get(pair.ends(), func() ([]object.Change, error) { return s.mergedDiff(ctx, pair) })
	default:
		return s.commitDiff(ctx, pair)
	}
}

func (s *Store) reversedDiff(ctx context.Context, pair Pair) ([]object.Change, error) {
	diff, err := s.Diff(ctx, pair.Reversed())
	diff = slices.Clone(diff)
	for i, c := range diff {
		diff[i].Old, diff[i].New = c.New, c.Old
	}
	return diff, err
}

// mergedDiff is the diff of the two commits, put right where a merge differs from its commit.
func (s *Store) mergedDiff(ctx context.Context, pair Pair) ([]object.Change, error) {
	diff, err := s.Diff(ctx, pair.commits())
	if err != nil {
		return nil, err
	}
	from, to := pair.From.differences(), pair.To.differences()
	merged := list.Distinct(slices.AppendSeq(slices.Collect(maps.Keys(from)), maps.Keys(to)))
	diff = slices.DeleteFunc(slices.Clone(diff), func(c object.Change) bool {
		_, inFrom := from[c.Path]
		_, inTo := to[c.Path]
		return inFrom || inTo
	})
	for _, path := range merged {
		old, new, err := s.Across(ctx, pair.commits(), path)
		if err != nil {
			return nil, err
		}
		if file, differs := from[path]; differs {
			old = file
		}
		if file, differs := to[path]; differs {
			new = file
		}
		if old != new {
			diff = append(diff, object.Change{Path: path, Old: old, New: new})
		}
	}
	slices.SortFunc(diff, byPath)
	return append([]object.Change(nil), diff...), nil // This is remembered, and most merges leave little of it.
}

// commitDiff adds up the known diffs that lead from one commit to the other, or else asks the source.
func (s *Store) commitDiff(ctx context.Context, pair Pair) ([]object.Change, error) {
	if steps := s.lineage.between(pair.From.commit, pair.To.commit); steps != nil {
		diff := sum(steps)
		s.otherDiffs.Store(pair.ends(), diff, 1+len(diff))
		return diff, nil
	}
	diffs, err := s.Diffs(ctx, []Pair{pair}, nil)
	if err != nil {
		return nil, err
	}
	return diffs[0], nil
}

// sum returns the one diff that consecutive ones amount to.
func sum(diffs [][]object.Change) []object.Change {
	changes := slices.Concat(diffs...)
	slices.SortStableFunc(changes, byPath)
	var net []object.Change
	for _, change := range changes {
		if last := len(net) - 1; last >= 0 && net[last].Path == change.Path {
			net[last].New = change.New
		} else {
			net = append(net, change)
		}
	}
	return slices.DeleteFunc(net, func(c object.Change) bool { return c.Old == c.New })
}
