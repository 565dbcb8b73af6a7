package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"guard.example/guard/internal/git"
)

// Action is what a step does to its path.
type Action string

const (
	createAction Action = "create"
	updateAction Action = "update"
	removeAction Action = "remove"
)

// Step replaces one file, link or folder.
type Step struct {
	Action Action `json:"action"`
	Path   string `json:"path"`
	// What says what the file is.
	What string `json:"what"`

	before, after file
	// locked marks a config file, which git guards with a lock file beside it.
	locked bool
	// repair, if set, is all that the step does.
	repair func() error
}

func newStep(path, what string, before, after file) Step {
	action := updateAction
	if !before.exists {
		action = createAction
	} else if !after.exists {
		action = removeAction
	}
	return Step{Action: action, Path: path, What: what, before: before, after: after}
}

func (s Step) reversed() Step {
	s.before, s.after = s.after, s.before
	if s.repair != nil {
		s.repair = func() error { return nil }
	}
	return s
}

// apply fails if the file is no longer as the plan found it: a prompt may have been open for an hour.
func (s Step) apply() error {
	if s.repair != nil {
		return s.repair()
	}
	if s.locked {
		lock := s.Path + ".lock"
		held, err := os.OpenFile(lock, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if errors.Is(err, fs.ErrExist) {
			return fmt.Errorf("%w: %s", git.ErrBusy, lock)
		}
		if err != nil {
			return err
		}
		defer os.Remove(lock)
		defer held.Close()
	}
	now, err := readFile(s.Path)
	if err != nil {
		return err
	}
	if !now.same(s.before) {
		return fmt.Errorf("%s has changed since guard looked at it; run the command again", s.Path)
	}
	if err := s.after.write(s.Path); err != nil {
		return fmt.Errorf("cannot %s %s: %w", s.Action, s.Path, err)
	}
	return nil
}

// applyAll applies every step, or takes back those that it has applied.
func applyAll(steps []Step) error {
	for i, step := range steps {
		err := step.apply()
		if err == nil {
			continue
		}
		for i--; i >= 0; i-- {
			// Going on after a failure could remove the copy of a hook that was not put back.
			if undo := steps[i].reversed().apply(); undo != nil {
				return errors.Join(err, undo)
			}
		}
		return err
	}
	return nil
}
