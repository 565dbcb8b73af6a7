// Package install puts guard's hooks in place, takes them out again, and proves that git runs them.
//
// Installing and uninstalling are the same walk. A target declares what it wants, the record of the last run says
// what is there, and the difference is a Plan: a list of file replacements that can be shown, applied and rolled back.
//
// It is part of the guard command, and no promise to importers.
package install

import (
	"context"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"guard.example/guard/internal/git"
)

// Target is something that guard can be installed in.
type Target interface {
	Install(context.Context) (*Plan, error)
	Uninstall(context.Context) (*Plan, error)
	Verify(context.Context) (Coverage, error)
}

// Host is the machine that guard runs on, as main found it.
type Host struct {
	Git git.Git
	// InvokedAs is the first word of guard's command line, and Executable its binary with the links resolved.
	InvokedAs, Executable string
	// Progress hears how many repositories are done. Any goroutine may call it.
	Progress func(done, total int)
}

// each calls do for every index below n, several at a time, and starts no more after an error or once ctx ends.
func (h Host) each(ctx context.Context, n int, do func(i int) error) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(4 * runtime.GOMAXPROCS(0)) // Most of the time goes in waiting for git or for the disk.
	var done atomic.Int64
	for i := 0; i < n && running.Err() == nil; i++ {
		group.Go(func() error {
			defer func() { h.Progress(int(done.Add(1)), n) }()
			return do(i)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}
