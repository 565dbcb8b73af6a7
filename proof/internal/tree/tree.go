// Package tree compares and merges the files of commits, as git's own merge would, in memory and without any setting.
package tree

import (
	"context"
	"hash/maphash"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/lines"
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
	commit *graph.Node
	// merged holds the paths at which a merge differs from the commit. Being a pointer, it leaves trees comparable.
	merged *map[object.Path]object.File
}

// Of returns a commit's tree. That of nil is empty.
func Of(commit *graph.Node) Tree { return Tree{commit: commit} }

func (t Tree) id() object.ID {
	if t.commit == nil {
		return ""
	}
	return t.commit.ID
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

// ends is a pair as the key of its diff.
type ends struct{ from, to Tree }

func (p Pair) ends() ends { return ends{p.From, p.To} }

// commits returns the pair without what merges have made of its commits.
func (p Pair) commits() Pair { return Pair{From: Of(p.From.commit), To: Of(p.To.commit)} }

// Store reads trees and blobs. It remembers only what objects hold, which cannot change.
type Store struct {
	source Source
	seed   maphash.Seed

	// diffs are sorted by path.
	diffs map[ends][]object.Change
	// fromParent holds, for a commit, one of the diffs that lead to it from a parent.
	fromParent  map[*graph.Node]parentDiff
	merges      map[[3]Tree]Tree
	renames     map[Pair]*renames
	directories map[directory]string
	deltas      map[[2]object.ID]lines.Delta
	profiles    map[object.ID]lines.Profile
	// profiled counts the chunks in profiles.
	profiled int
	blobs    blobCache
	// merged holds the blobs that merges have made, and gives the answers of Gives.
	merged map[object.ID]string
	gives  map[[4]object.ID]bool
}

// NewStore returns a store that has read nothing yet.
func NewStore(source Source) *Store {
	return &Store{
		source: source, seed: maphash.MakeSeed(), diffs: map[ends][]object.Change{}, fromParent: map[*graph.Node]parentDiff{},
		merges: map[[3]Tree]Tree{}, renames: map[Pair]*renames{}, directories: map[directory]string{},
		deltas: map[[2]object.ID]lines.Delta{}, profiles: map[object.ID]lines.Profile{},
		merged: map[object.ID]string{}, gives: map[[4]object.ID]bool{},
	}
}

// At returns what a tree holds at a path.
func (s *Store) At(ctx context.Context, t Tree, path object.Path) (object.File, error) {
	if file, differs := t.differences()[path]; differs {
		return file, nil
	}
	// The diffs of a commit and of its ancestors are mostly known, and a question to the source takes far longer.
	for commit := t.commit; commit != nil; {
		step := s.fromParent[commit]
		if i, found := find(step.diff, path); found {
			return step.diff[i].New, nil
		}
		if step.parent == nil || endsWalks(commit) {
			return s.source.File(ctx, commit.ID, path)
		}
		commit = step.parent
	}
	return object.File{}, nil
}

// endsWalks picks one commit in 64. That keeps walks short, and leaves the source few trees to read.
func endsWalks(commit *graph.Node) bool { return commit.ID < "04" }

// Across returns what both trees hold at a path. It reads no tree if their diff is known and has the path.
func (s *Store) Across(ctx context.Context, pair Pair, path object.Path) (from, to object.File, err error) {
	diff, known := s.diffs[pair.ends()]
	if i, found := find(diff, path); found {
		return diff[i].Old, diff[i].New, nil
	}
	if from, err = s.At(ctx, pair.From, path); err != nil || known {
		return from, from, err
	}
	to, err = s.At(ctx, pair.To, path)
	return from, to, err
}
