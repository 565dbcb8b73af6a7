package gitrepo

import (
	"bufio"
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"

	"guard.example/guard/internal/git"
)

// batchProcess is a git that answers requests in order. It is started on first use, and again after a failure.
type batchProcess struct {
	git     git.Git
	args    []string
	process *git.Process
}

// askFunc is a batchProcess's ask or askOnce.
type askFunc func(ctx context.Context, request []byte, read func(*bufio.Reader) error) error

func (s *batchProcess) start(ctx context.Context) (err error) {
	if s.process == nil {
		// The process outlives a request, so only the request watches ctx.
		s.process, err = s.git.Start(context.WithoutCancel(ctx), s.args...)
	}
	return err
}

// ask sends a request and lets read take the whole answer.
func (s *batchProcess) ask(ctx context.Context, request []byte, read func(*bufio.Reader) error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err := s.start(ctx); err != nil {
		return err
	}
	process := s.process
	unwatch := context.AfterFunc(ctx, process.Close)
	process.Send(request)
	err := read(process.Stdout)
	if !unwatch() {
		err = context.Cause(ctx)
	} else if err != nil {
		err = process.Explain(err)
	}
	if err != nil {
		s.close()
	}
	return err
}

// askOnce is ask for a git that serves one request and ends.
func (s *batchProcess) askOnce(ctx context.Context, request []byte, read func(*bufio.Reader) error) error {
	process, err := s.git.Start(ctx, s.args...)
	if err != nil {
		return err
	}
	process.RunAhead(git.LongLead)
	process.SendLast(request)
	if err := read(process.Stdout); err != nil {
		return process.Explain(err)
	}
	return process.Wait()
}

func (s *batchProcess) close() {
	s.process.Close()
	s.process = nil
}

// maxParts bounds the gits of one search, each of which has a cache of its own.
const maxParts = 4

// inParallel divides n items among the processors. Unpacking is most of the work of a large search, and git does it on one.
func inParallel(ctx context.Context, n int, do func(ctx context.Context, start, end int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	parts := min(runtime.NumCPU(), maxParts)
	for part := range parts {
		group.Go(func() error { return do(ctx, n*part/parts, n*(part+1)/parts) })
	}
	return group.Wait()
}
