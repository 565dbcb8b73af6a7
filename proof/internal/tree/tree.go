// Package tree compares and merges the files of commits, as git's own merge would, in memory and without any setting.
package tree

import (
	"cmp"
	"context"
	"hash/maphash"
	"slices"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/lines"
	"guard.example/guard/proof/internal/list"
	"guard.example/guard/proof/internal/object"
)

// Source reads a repository. Its methods are those of proof.History.
type Source interface {
	Changes(ctx context.Context, pairs []object.Pair, paths []object.Path) ([][]object.Change, error)
	File(ctx context.Context, commit object.ID, path object.Path) (object.File, error)
	Blobs(ctx context.Context, ids []object.ID, visit func(id object.ID, content []byte)) error
}

// Tree is the files of a commit, or of a merge that exists only in memory. The zero value is empty.
type Tree struct {
	commit object.ID
	// merged holds the paths at which a merge differs from the commit. Being a pointer, it leaves trees comparable.
	merged *map[object.Path]object.File
}

// Of returns a commit's tree. That of nil is empty.
func Of(commit *graph.Node) Tree {
	if commit == nil {
		return Tree{}
	}
	return Tree{commit: commit.ID}
}

func (t Tree) differences() map[object.Path]object.File {
	if t.merged == nil {
		return nil
	}
	return *t.merged
}

// Pair is two trees to compare.
type Pair struct {
	From, To Tree
	// oneCommit says that they are a commit and its parent.
	oneCommit bool
}

// Own pairs a commit with its first parent.
func Own(commit *graph.Node) Pair { return Pair{Of(commit.FirstParent()), Of(commit), true} }

// Reversed returns the pair the other way round.
func (p Pair) Reversed() Pair { return Pair{p.To, p.From, p.oneCommit} }

func (p Pair) commits() object.Pair { return object.Pair{From: p.From.commit, To: p.To.commit} }

// Store reads trees and blobs. It remembers only what objects hold, which cannot change.
type Store struct {
	source Source
	seed   maphash.Seed

	// diffs are sorted by path.
	diffs       map[object.Pair][]object.Change
	renames     map[Pair]*renames
	directories map[directory]string
	deltas      map[[2]object.ID]lines.Delta
	profiles    map[object.ID]lines.Profile
	texts       map[object.ID]string
	// profiled counts the chunks in profiles, and textBytes the bytes in texts.
	profiled, textBytes int
	// merged holds the blobs that merges have made, and gives the answers of Gives.
	merged map[object.ID]string
	gives  map[[4]object.ID]bool
}

// NewStore returns a store that has read nothing yet.
func NewStore(source Source) *Store {
	return &Store{
		source: source, seed: maphash.MakeSeed(), diffs: map[object.Pair][]object.Change{}, renames: map[Pair]*renames{},
		directories: map[directory]string{}, deltas: map[[2]object.ID]lines.Delta{}, profiles: map[object.ID]lines.Profile{}, texts: map[object.ID]string{},
		merged: map[object.ID]string{}, gives: map[[4]object.ID]bool{},
	}
}

// At returns what a tree holds at a path.
func (s *Store) At(ctx context.Context, t Tree, path object.Path) (object.File, error) {
	if file, differs := t.differences()[path]; differs || t.commit == "" {
		return file, nil
	}
	return s.source.File(ctx, t.commit, path)
}

// Across returns what both trees hold at a path. It reads no tree if their diff is known and has the path.
func (s *Store) Across(ctx context.Context, pair Pair, path object.Path) (from, to object.File, err error) {
	diff, known := s.diffs[pair.commits()]
	known = known && pair.From.merged == nil && pair.To.merged == nil
	if i, found := find(diff, path); known && found {
		return diff[i].Old, diff[i].New, nil
	}
	if from, err = s.At(ctx, pair.From, path); err != nil || known {
		return from, from, err
	}
	to, err = s.At(ctx, pair.To, path)
	return from, to, err
}

// readDiffs reads in one batch those of the diffs that are not known yet.
func (s *Store) readDiffs(ctx context.Context, pairs []Pair) error {
	var unread []object.Pair
	for _, pair := range pairs {
		if _, known := s.diffs[pair.commits()]; !known && pair.From.commit != pair.To.commit {
			unread = append(unread, pair.commits())
		}
	}
	unread = list.Distinct(unread)
	diffs, err := s.source.Changes(ctx, unread, nil)
	if err != nil {
		return err
	}
	for i, diff := range diffs {
		slices.SortFunc(diff, byPath)
		s.diffs[unread[i]] = diff
	}
	return nil
}

// Diffs returns the diffs of commits, in one batch. Given paths, it may leave out the others, and remembers nothing.
func (s *Store) Diffs(ctx context.Context, pairs []Pair, paths []object.Path) ([][]object.Change, error) {
	if len(paths) > 0 {
		commits := make([]object.Pair, len(pairs))
		for i, pair := range pairs {
			commits[i] = pair.commits()
		}
		return s.source.Changes(ctx, commits, paths)
	}
	if err := s.readDiffs(ctx, pairs); err != nil {
		return nil, err
	}
	diffs := make([][]object.Change, len(pairs))
	for i, pair := range pairs {
		diffs[i] = s.diffs[pair.commits()]
	}
	return diffs, nil
}

func byPath(a, b object.Change) int { return cmp.Compare(a.Path, b.Path) }

func find(diff []object.Change, path object.Path) (int, bool) {
	return slices.BinarySearchFunc(diff, path, func(c object.Change, path object.Path) int { return cmp.Compare(c.Path, path) })
}

// Diff returns the paths at which two trees differ, in order. The caller must not change the result.
func (s *Store) Diff(ctx context.Context, pair Pair) ([]object.Change, error) {
	if _, known := s.diffs[pair.commits()]; !known {
		// A source takes an empty tree only on the left.
		if _, reverseKnown := s.diffs[pair.Reversed().commits()]; reverseKnown || pair.To.commit == "" && pair.From.commit != "" {
			return s.reversedDiff(ctx, pair)
		}
		if err := s.readDiffs(ctx, []Pair{pair}); err != nil {
			return nil, err
		}
	}
	diff := s.diffs[pair.commits()]
	if pair.From.merged == nil && pair.To.merged == nil {
		return diff, nil
	}
	merged := map[object.Path]bool{}
	for _, t := range [...]Tree{pair.From, pair.To} {
		for path := range t.differences() {
			merged[path] = true
		}
	}
	diff = slices.DeleteFunc(slices.Clone(diff), func(c object.Change) bool { return merged[c.Path] })
	for path := range merged {
		old, new, err := s.Across(ctx, pair, path)
		if err != nil {
			return nil, err
		}
		if old != new {
			diff = append(diff, object.Change{Path: path, Old: old, New: new})
		}
	}
	slices.SortFunc(diff, byPath)
	return diff, nil
}

func (s *Store) reversedDiff(ctx context.Context, pair Pair) ([]object.Change, error) {
	diff, err := s.Diff(ctx, pair.Reversed())
	diff = slices.Clone(diff)
	for i, c := range diff {
		diff[i].Old, diff[i].New = c.New, c.Old
	}
	return diff, err
}
