package search

import (
	"errors"
	"sync"
	"sync/atomic"

	"guard.example/guard/proof/internal/graph"
)

const (
	// Few is how many searches are done one after the other.
	Few = 16
	// atOnce is how many are done side by side. That is worth it on fewer processors too, since each often waits for git.
	atOnce = 4
)

// each does n jobs, and returns their errors. Many jobs are done side by side. The graph cannot grow
// meanwhile, so a job that needs more history starts again when the others are done.
func (s *Search) each(n int, do func(job int) error) []error {
	failures := make([]error, n)
	if n > Few {
		s.graph.Share(func() { inParallel(n, func(job int) { failures[job] = do(job) }) })
	}
	for job := range n {
		if n <= Few || errors.Is(failures[job], graph.ErrShared) {
			failures[job] = do(job)
		}
	}
	return failures
}

// inParallel keeps its goroutines. A new one for each job would have to grow its stack again, and most jobs are short.
func inParallel(n int, do func(job int)) {
	var workers sync.WaitGroup
	var taken atomic.Int64
	for range atOnce {
		workers.Go(func() {
			for job := int(taken.Add(1)) - 1; job < n; job = int(taken.Add(1)) - 1 {
				do(job)
			}
		})
	}
	workers.Wait()
}
