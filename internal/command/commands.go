// Package command holds guard's commands, a file for each: its declaration, its request and its report.
// Package action runs them, and a face such as package cli shows them.
package command

import (
	"errors"

	"guard.example/guard/internal/action"
	"guard.example/guard/internal/ask"
	"guard.example/guard/internal/explain"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/keep"
	"guard.example/guard/internal/release"
)

// Process is what main has read from the process. Each call works on its own copy.
type Process struct {
	Git git.Git
	// InvokedAs is the first word of the command line, and Executable the binary with its links resolved.
	InvokedAs, Executable string
}

// Program returns guard with all its commands.
func (p Process) Program() action.Program {
	return action.Program{
		Name:  "guard",
		Short: "Refuse to delete or rewrite a git ref unless no work is lost",
		Long: "guard refuses a ref deletion or a non-fast-forward update unless git state\n" +
			"proves that no work is lost. It has no override.",
		Version: release.Version(),
		Commands: []action.Command{
			p.install(), p.uninstall(), p.verify(), p.mcp(),
			p.check(), p.prune(), p.drop(), p.archives(), p.push(), p.log(), p.restore(), p.snapshots(), p.recover(),
			p.status(), p.worktreeRemove(), p.worktreePrune(),
		},
		Groups:   map[string]string{"worktree": "Remove linked work trees, and lose no work"},
		Classify: classify,
	}
}

func classify(err error) action.Code {
	refusal, isRefusal := errors.AsType[*explain.Refusal](err)
	switch {
	case errors.Is(err, git.ErrBusy):
		return action.Busy
	case isRefusal && refusal.Cause == nil, errors.Is(err, keep.ErrExists), errors.Is(err, ask.ErrNoRight):
		return action.Refused
	case errors.Is(err, keep.ErrUnknown):
		return action.Usage
	}
	return action.Failed
}
