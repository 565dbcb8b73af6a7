package worktree

import (
	"errors"
	"fmt"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/text"
)

// Skip is a work tree that is left alone, and why: in a code for programs, and in words for people. Its text is escaped.
type Skip struct {
	Path   string `json:"path"`
	Code   Code   `json:"code"`
	Reason string `json:"reason"`
}

// Code names why a work tree is left alone.
type Code string

// Why a work tree stays.
const (
	Main        Code = "main"
	Current     Code = "current"
	LongLived   Code = "long_lived"
	Locked      Code = "locked"
	Busy        Code = "busy"
	UnderWay    Code = "under_way"
	Uncommitted Code = "uncommitted"
	Nested      Code = "nested"
	Unproven    Code = "unproven"
	Changed     Code = "changed"
	Failed      Code = "failed"
	Undecided   Code = "undecided"
)

// obstacle is a finding that a work tree must stay. Any other error is a failure to look.
type obstacle struct {
	code   Code
	reason string
}

func (o obstacle) Error() string { return o.reason }

func stays(code Code, format string, args ...any) error {
	return obstacle{code, fmt.Sprintf(format, args...)}
}

func (r *Result) leave(tree git.WorkTree, why error) {
	skip := Skip{Path: text.Escape(tree.Path), Code: Undecided, Reason: text.Escape(why.Error())}
	if o, found := errors.AsType[obstacle](why); found {
		skip.Code = o.code
		r.Skipped = append(r.Skipped, skip)
	} else {
		r.Undecided = append(r.Undecided, skip)
	}
}
