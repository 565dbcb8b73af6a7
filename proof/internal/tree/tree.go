// Package tree compares and merges the files of commits, as git's own merge would, in memory and without any setting.
package tree

import (
	"context"
	"hash/maphash"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/lines"
	"guard.example/guard/proof/internal/memo"
	"guard.example/guard/proof/internal/object"
)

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

// Store reads trees and blobs. It remembers only what objects hold, which cannot change. It is safe for concurrent use.
type Store struct {
	source *sharedSource

	// diffs holds those that many questions need, and otherDiffs the latest of the rest. All are sorted by path.
	diffs       memo.Map[ends, []object.Change]
	otherDiffs  memo.Cache[ends, []object.Change]
	lineage     lineage
	files       memo.Cache[place, object.File]
	merges      memo.Map[[3]Tree, Tree]
	renames     memo.Map[Pair, *renames]
	directories memo.Map[directory, string]

	blobs *blobCache
	// sums holds that of each blob that has ever been read.
	sums     memo.Map[object.ID, uint64]
	profiles memo.Cache[object.File, lines.Profile]
	// gives holds the answers of Gives.
	gives memo.Map[[4]object.ID, bool]
}

// What the caches hold. A change takes 64 bytes, a file about 128, and a chunk of a profile 4.
const mostChanges, mostFiles, mostChunks = 1 << 16, 1 << 14, 1 << 20

// NewStore returns a store that has read nothing yet. With more sources of the same repository, goroutines wait less for each other.
func NewStore(sources ...Source) *Store {
	return &Store{
		source:     share(sources),
		lineage:    lineage{seed: maphash.MakeSeed(), links: map[*graph.Node]*link{}},
		blobs:      newBlobCache(),
		otherDiffs: memo.Cache[ends, []object.Change]{Most: mostChanges},
		files:      memo.Cache[place, object.File]{Most: mostFiles},
		profiles:   memo.Cache[object.File, lines.Profile]{Most: mostChunks},
	}
}

// place is a path in a commit.
type place struct {
	commit *graph.Node
	path   object.Path
}

// At returns what a tree holds at a path.
func (s *Store) At(ctx context.Context, t Tree, path object.Path) (object.File, error) {
	if file, differs := t.differences()[path]; differs {
		return file, nil
	}
	file, sameIn := s.lineage.file(t.commit, path)
	if sameIn == nil {
		return file, nil
	}
	at := place{sameIn, path}
	if file, known := s.files.Load(at); known {
		return file, nil
	}
	file, err := s.source.File(ctx, sameIn.ID, path)
	if err == nil {
		s.files.Store(at, file, 1)
	}
	return file, err
}

// Across returns what both trees hold at a path. It reads no tree if their diff is known and has the path.
func (s *Store) Across(ctx context.Context, pair Pair, path object.Path) (from, to object.File, err error) {
	diff, known := s.knownDiff(pair)
	if i, found := find(diff, path); found {
		return diff[i].Old, diff[i].New, nil
	}
	if from, err = s.At(ctx, pair.From, path); err != nil || known {
		return from, from, err
	}
	to, err = s.At(ctx, pair.To, path)
	return from, to, err
}
