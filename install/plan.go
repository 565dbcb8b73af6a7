package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/state"
)

// Change is what happens to one repository, or to something that several share. It is applied whole or not at all.
type Change struct {
	Subject string `json:"subject"`
	Steps   []Step `json:"steps"`
	// Notes say what the steps alone do not.
	Notes []string `json:"notes,omitempty"`

	// base is the folder that is locked while the steps are applied.
	base string
	// repository is where the change is logged. It is empty if the subject is no repository.
	repository state.Dir
	surface    audit.Surface
}

func (c Change) apply(ctx context.Context, operator audit.Operator) (applied bool, err error) {
	if len(c.Steps) == 0 {
		return true, nil
	}
	// Of two runs in step, the one that fails would roll back the other's copy of a chained hook. A folder that is
	// missing holds nobody's hook, and one that the file system cannot lock is no reason to go unguarded.
	if folder, err := os.Open(c.base); err == nil {
		defer folder.Close()
		if errors.Is(unix.Flock(int(folder.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK) {
			return false, fmt.Errorf("%w: %s", git.ErrBusy, c.base)
		}
	}
	logged := c.repository != ""
	if logged {
		if err := c.repository.MakeDir("."); err != nil {
			return false, err
		}
	}
	if err := applyAll(c.Steps); err != nil || !logged {
		return err == nil, err
	}
	record := audit.Record{Operator: operator, Surface: c.surface, Allowed: true, Reversible: true}
	return true, audit.Append(context.WithoutCancel(ctx), c.repository, record)
}

// Plan is what an install or an uninstall is about to do.
type Plan struct {
	// Target names what is acted on.
	Target string
	// WorkTree lists the paths that the plan writes inside a work tree.
	WorkTree []string

	host Host
	// stages are applied in order, and the changes of one stage side by side.
	stages [][]Change
	// confirm, if set, tries the hooks once they are in place.
	confirm func(context.Context) (Coverage, error)
}

// then adds a stage.
func (p *Plan) then(changes ...Change) {
	p.stages = append(p.stages, slices.DeleteFunc(changes, func(c Change) bool { return len(c.Steps)+len(c.Notes) == 0 }))
}

// Changes returns all that Apply would do. It is empty if everything is as it should be.
func (p *Plan) Changes() []Change { return append([]Change{}, slices.Concat(p.stages...)...) }

// Apply returns the changes that it made, even with an error. One that fails does not hold up the others of its stage.
func (p *Plan) Apply(ctx context.Context, operator audit.Operator) ([]Change, error) {
	done := []Change{}
	for _, stage := range p.stages {
		applied, failures := make([]bool, len(stage)), make([]error, len(stage))
		stopped := p.host.each(ctx, len(stage), func(i int) error {
			applied[i], failures[i] = stage[i].apply(ctx, operator)
			return nil
		})
		for i, change := range stage {
			if applied[i] {
				done = append(done, change)
			}
		}
		if err := errors.Join(append(failures, stopped)...); err != nil {
			return done, err
		}
	}
	return done, nil
}

// Confirm returns the gaps that an applied plan has left, such as hooks on a mount that runs nothing.
// A broken settings file is not among them: it makes guard refuse more, and install cannot mend it.
func (p *Plan) Confirm(ctx context.Context) (Coverage, error) {
	if p.confirm == nil {
		return nil, nil
	}
	coverage, err := p.confirm(ctx)
	return slices.DeleteFunc(coverage.Gaps(), func(c Check) bool { return c.Aspect == settingsAspect }), err
}
