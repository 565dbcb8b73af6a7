package install

import (
	"context"
	"errors"
	"slices"

	"guard.example/guard/install/internal/verify"
	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/fsplan"
	"guard.example/guard/internal/state"
)

// Action is what a step does to its path: create, update or remove.
type Action string

// Step is what a user is shown of the change to one file, link or directory.
type Step struct {
	Action Action `json:"action"`
	Path   string `json:"path"`
	// What says what the file is.
	What string `json:"what"`
}

// Change is what happens to one repository, or to something that several share. It is applied whole or not at all.
type Change struct {
	Subject string `json:"subject"`
	Steps   []Step `json:"steps"`
	// Notes say what the steps alone do not.
	Notes []string `json:"notes,omitempty"`

	steps []fsplan.Step
	// base is the directory that is locked while the steps are applied.
	base string
	// log is where the change is logged. It is empty if the subject is no repository.
	log     state.Dir
	surface audit.Surface
}

// apply reports that it has applied the change even if it then fails to log it.
func (c Change) apply(ctx context.Context, operator audit.Operator) (applied bool, err error) {
	if len(c.Steps) == 0 {
		return true, nil
	}
	err = fsplan.WithLock(c.base, func() error {
		if c.log != "" {
			if err := c.log.MakeDir("."); err != nil {
				return err
			}
		}
		if err := fsplan.Apply(c.steps); err != nil {
			return err
		}
		applied = true
		if c.log == "" {
			return nil
		}
		record := audit.Record{Operator: operator, Surface: c.surface, Allowed: true, Reversible: true}
		return audit.Append(context.WithoutCancel(ctx), c.log, record)
	})
	return applied, err
}

// Plan is what an install or an uninstall is about to do.
type Plan struct {
	// Target names what is acted on.
	Target string
	// WorkTree lists the paths that the plan writes inside a work tree.
	WorkTree []string
	// Gaps are those that are known beforehand. A plan that has any changes nothing.
	Gaps Coverage

	host Host
	// stages are applied in order, and the changes of one stage side by side.
	stages  [][]Change
	confirm confirmation
}

// confirmation tries the hooks once they are in place. An uninstall has none.
type confirmation func(context.Context) (Coverage, error)

func (h Host) newPlan(target string, confirm confirmation, stages ...[]Change) *Plan {
	// A note about what many repositories have in common is given for the first.
	noted := map[string]bool{}
	for i, changes := range stages {
		for j := range changes {
			changes[j].Notes = slices.DeleteFunc(changes[j].Notes, func(note string) bool { return noted[note] })
			for _, note := range changes[j].Notes {
				noted[note] = true
			}
		}
		stages[i] = slices.DeleteFunc(changes, func(c Change) bool { return len(c.Steps)+len(c.Notes) == 0 })
	}
	return &Plan{Target: target, host: h, stages: stages, confirm: confirm}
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
// Nor is a harness's trust, which the user can give only afterwards.
func (p *Plan) Confirm(ctx context.Context) (Coverage, error) {
	if p.confirm == nil {
		return p.Gaps, nil
	}
	coverage, err := p.confirm(ctx)
	return slices.DeleteFunc(coverage.Gaps(), func(c Check) bool { return c.Aspect == verify.Settings || c.Aspect == trust }), err
}
