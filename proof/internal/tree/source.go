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

// sharedSource lets goroutines take turns at some sources, which need not be safe for concurrent use.
type sharedSource struct {
	mutex sync.Mutex
	freed sync.Cond
	// idle starts with the source that was used last, which has most in its caches. The others may never be needed.
	idle []Source
}

func share(sources []Source) *sharedSource {
	s := &sharedSource{idle: sources}
	s.freed.L = &s.mutex
	return s
}

func (s *sharedSource) take() (source Source) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for len(s.idle) == 0 {
		s.freed.Wait()
	}
	source, s.idle = s.idle[0], s.idle[1:]
	return source
}

func (s *sharedSource) free(source Source) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.idle = append([]Source{source}, s.idle...)
	s.freed.Signal()
}

func (s *sharedSource) Changes(ctx context.Context, pairs []object.Pair, paths []object.Path) ([][]object.Change, error) {
	source := s.take()
	defer s.free(source)
	return source.Changes(ctx, pairs, paths)
}

func (s *sharedSource) File(ctx context.Context, commit object.ID, path object.Path) (object.File, error) {
	source := s.take()
	defer s.free(source)
	return source.File(ctx, commit, path)
}

func (s *sharedSource) Blobs(ctx context.Context, ids []object.ID, visit func(id object.ID, content []byte)) error {
	source := s.take()
	defer s.free(source)
	return source.Blobs(ctx, ids, visit)
}
