package tree

import (
	"context"
	"sync"

	"guard.example/guard/proof/internal/object"
)

// Source reads a repository. Its methods are those of proof.History.
type Source interface {
	Changes(ctx context.Context, pairs []object.Pair, paths []object.Path) ([][]object.Change, error)
	File(ctx context.Context, commit object.ID, path object.Path) (object.File, error)
	Blobs(ctx context.Context, ids []object.ID, visit func(id object.ID, content []byte)) error
}

// sharedSource lets goroutines take turns at a source, which need not be safe for concurrent use.
type sharedSource struct {
	turn   sync.Mutex
	source Source
}

func (s *sharedSource) Changes(ctx context.Context, pairs []object.Pair, paths []object.Path) ([][]object.Change, error) {
	s.turn.Lock()
	defer s.turn.Unlock()
	return s.source.Changes(ctx, pairs, paths)
}

func (s *sharedSource) File(ctx context.Context, commit object.ID, path object.Path) (object.File, error) {
	s.turn.Lock()
	defer s.turn.Unlock()
	return s.source.File(ctx, commit, path)
}

func (s *sharedSource) Blobs(ctx context.Context, ids []object.ID, visit func(id object.ID, content []byte)) error {
	s.turn.Lock()
	defer s.turn.Unlock()
	return s.source.Blobs(ctx, ids, visit)
}
