package install

import (
	"context"
	"errors"
	"slices"

	"guard.example/guard/install/internal/verify"
	"guard.example/guard/internal/git"
)

// Aspect is what a check is about: a hook, by the name of its event, or something that the hooks rely on.
type Aspect = verify.Aspect

// Check is one thing that verify has tried.
type Check struct {
	// Subject is the work tree, repository or remote that was tried.
	Subject string `json:"subject"`
	Aspect  Aspect `json:"check"`
	// Gap is nil if all is well.
	Gap *Gap `json:"gap"`
	// Note is what is worth knowing although it is no gap.
	Note string `json:"note,omitempty"`
	// Skipped is set if the target does not cover the subject, so that nothing was tried. The note then has the words.
	Skipped SkipCode `json:"skipped,omitempty"`
}

// SkipCode says why a repository under a server's path is not that server's.
type SkipCode string

// The values are shown to users.
const (
	HasWorkTree SkipCode = "has_work_tree"
	Elsewhere   SkipCode = "elsewhere"
	InForge     SkipCode = "in_forge"
	Unreadable  SkipCode = "unreadable"
)

// Gap is a way in which work could be lost.
type Gap = verify.Gap

// Coverage is all that verify has tried.
type Coverage []Check

// coverageOf names the subject of a report.
func coverageOf(subject string, report verify.Report) (coverage Coverage) {
	for _, check := range report {
		coverage = append(coverage, Check{Subject: subject, Aspect: check.Aspect, Gap: check.Gap})
	}
	return coverage
}

// Gaps returns the checks that failed.
func (c Coverage) Gaps() Coverage {
	return slices.DeleteFunc(slices.Clone(c), func(check Check) bool { return check.Gap == nil })
}

// SplitSkipped keeps what was not tried from passing for something that was.
func (c Coverage) SplitSkipped() (tried, skipped Coverage) {
	for _, check := range c {
		if check.Skipped == "" {
			tried = append(tried, check)
		} else {
			skipped = append(skipped, check)
		}
	}
	return tried, skipped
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
func (h Host) verifyEach(ctx context.Context, dirs []string, check func(dir string) (Coverage, error)) (Coverage, error) {
	found, busy := make([]Coverage, len(dirs)), make([]error, len(dirs))
	err := h.each(ctx, len(dirs), func(i int) error {
		var err error
		found[i], err = check(dirs[i])
		if errors.Is(err, git.ErrBusy) {
			busy[i] = err
		} else if err != nil {
			gap := &Gap{Problem: err.Error(), Repair: "mend the repository, or run guard as a user who can write it"}
			found[i] = Coverage{{Subject: dirs[i], Aspect: verify.Repository, Gap: gap}}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return slices.Concat(found...), errors.Join(busy...)
}
