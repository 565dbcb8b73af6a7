package install

import (
	"context"
	"errors"
	"slices"

	"guard.example/guard/internal/git"
)

// Aspect is what a check is about: a hook, by the name of its event, or one of these.
type Aspect string

const (
	expiryAspect      Aspect = "expiry"
	keepingAspect     Aspect = "keeping"
	reflogsAspect     Aspect = "reflogs"
	pushOptionsAspect Aspect = "push-options"
	settingsAspect    Aspect = "settings"
	repositoryAspect  Aspect = "repository"
)

// Check is one thing that verify has tried.
type Check struct {
	// Subject is the work tree, repository or remote that was tried.
	Subject string `json:"subject"`
	Aspect  Aspect `json:"check"`
	// Gap is nil if all is well.
	Gap *Gap `json:"gap"`
}

// Gap is a way in which work could be lost.
type Gap struct {
	Problem string `json:"problem"`
	// Repair is a command where one will do, and otherwise an instruction.
	Repair string `json:"repair"`
}

// Coverage is all that verify has tried.
type Coverage []Check

// Gaps returns the checks that failed.
func (c Coverage) Gaps() Coverage {
	return slices.DeleteFunc(slices.Clone(c), func(check Check) bool { return check.Gap == nil })
}

// BySubject splits the checks into runs that share a subject.
func (c Coverage) BySubject() []Coverage {
	var runs []Coverage
	for i, check := range c {
		if i == 0 || check.Subject != c[i-1].Subject {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], check)
	}
	return runs
}

// verifyEach verifies many repositories. One that cannot be looked at is a gap, and does not hide the rest.
func (h Host) verifyEach(ctx context.Context, dirs []string, verify func(dir string) (Coverage, error)) (Coverage, error) {
	found, busy := make([]Coverage, len(dirs)), make([]error, len(dirs))
	err := h.each(ctx, len(dirs), func(i int) error {
		var err error
		if found[i], err = verify(dirs[i]); errors.Is(err, git.ErrBusy) {
			busy[i] = err
		} else if err != nil {
			gap := &Gap{Problem: err.Error(), Repair: "mend the repository, or run guard as a user who can write it"}
			found[i] = Coverage{{Subject: dirs[i], Aspect: repositoryAspect, Gap: gap}}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return slices.Concat(found...), errors.Join(busy...)
}
