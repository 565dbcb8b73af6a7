package fsplan

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"

	"guard.example/guard/internal/git"
)

// Action is what a step does to its path.
type Action string

// The values are shown to users.
const (
	Create Action = "create"
	Update Action = "update"
	Remove Action = "remove"
)

// Step replaces one file, link or directory.
type Step struct {
	Action     Action
	Path, What string
	After      File

	before File
	// lock, if set, is a lock file to hold meanwhile.
	lock string
	// repair, if set, is all that the step does.
	repair func() error
}

// Apply applies every step, or takes back those that it has applied.
func Apply(steps []Step) error {
	for i, step := range steps {
		err := step.apply()
		if err == nil {
			continue
		}
		for i--; i >= 0 && steps[i].repair == nil; i-- {
			undo := steps[i]
			undo.before, undo.After = undo.After, undo.before
			// Going on after a failure could remove the only copy of a file that was not put back.
			if failed := undo.apply(); failed != nil {
				return errors.Join(err, failed)
			}
		}
		return err
	}
	return nil
}

// apply fails if the file is no longer as the plan found it: a prompt may have been open for an hour.
func (s Step) apply() error {
	if s.repair != nil {
		return s.repair()
	}
	if s.lock != "" {
		held, err := os.OpenFile(s.lock, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if errors.Is(err, fs.ErrExist) {
			return fmt.Errorf("%w: %s", git.ErrBusy, s.lock)
		}
		if err != nil {
			return err
		}
		defer os.Remove(s.lock)
		defer held.Close()
	}
	now, err := Read(s.Path)
	if err != nil {
		return err
	}
	if !now.Same(s.before) {
		return fmt.Errorf("%s has changed since guard looked at it; run the command again", s.Path)
	}
	if err := s.After.write(s.Path); err != nil {
		return fmt.Errorf("cannot %s %s: %w", s.Action, s.Path, err)
	}
	return nil
}

// WithLock calls do while it holds a directory against other callers. Of two runs in step, the one that fails would
// roll back the other's work. A directory that is missing, or that the file system cannot lock, does not stop do.
func WithLock(dir string, do func() error) error {
	if held, err := os.Open(dir); err == nil {
		defer held.Close()
		if errors.Is(unix.Flock(int(held.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK) {
			return fmt.Errorf("%w: %s", git.ErrBusy, dir)
		}
	}
	return do()
}
