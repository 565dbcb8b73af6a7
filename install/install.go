// Package install holds the targets that guard can be installed in: Clone, Global, Server, Forge and Agent, and Remote
// and URL, which can only be verified. Each says what it wants in place, and writes no file itself.
//
// Installing and uninstalling are the same walk. A target declares what it wants to a changeBuilder, the record of the
// last run says what is there, and the difference is a Plan, which package fsplan applies. Of the packages under
// internal, hookdir plans hook files, gitconfig plans lines of git's config, agentconfig edits a harness's
// settings, and verify has git try the result.
//
// It is part of the guard command, and no promise to importers.
package install

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"guard.example/guard/internal/fspath"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/shim"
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
	return cmp.Or(group.Wait(), ctx.Err())
}

const receiveBinary = "guard-receive"

// binary returns the program that the role's hooks start. Links stay unresolved: a package manager's link outlives
// the versioned directory that it points into.
func (h Host) binary(r shim.Role) (string, error) {
	guard := h.invoked()
	if r == shim.Clone {
		return guard, nil
	}
	if path := h.Git.Env.LookBeside(receiveBinary, guard, h.Executable); path != "" {
		return path, nil
	}
	return "", fmt.Errorf("a server's hooks need %s, which is neither in %s nor on PATH", receiveBinary, filepath.Dir(guard))
}

// invoked returns the absolute path by which guard was started.
func (h Host) invoked() string {
	path := h.InvokedAs
	if !strings.Contains(path, "/") {
		path = h.Git.Env.LookPath(path)
	}
	path, err := filepath.Abs(path)
	// A caller can claim any name for the program that it starts.
	if err == nil && fspath.Same(path, h.Executable) {
		return path
	}
	return h.Executable
}
