// Package hook is what all of guard's hooks share: one call from git, the probe's answer, the "guard: " before each
// line, the exit status, and reference-transaction, which both ends run. It decides nothing.
package hook

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/exit"
	"guard.example/guard/internal/explain"
	"guard.example/guard/internal/gate"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/input"
	"guard.example/guard/internal/probe"
	"guard.example/guard/internal/shim"
	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

// Call is one run of a hook.
type Call struct {
	Hook shim.Hook
	Git  git.Git
	Args []string
	In   io.Reader
	// Out reaches whoever ran git.
	Out io.Writer
	// Parent is the process that started guard.
	Parent int
}

// Handlers holds the hooks of one program. A handler's error refuses the change.
type Handlers map[shim.Hook]func(context.Context, Call) error

// Run runs the hook that the call's first argument names, and prints how it ended.
func (h Handlers) Run(ctx context.Context, program string, c Call) exit.Status {
	var event string
	if len(c.Args) > 0 {
		event, c.Args = c.Args[0], c.Args[1:]
	}
	for hook, handle := range h {
		if hook.Event() == event {
			c.Hook = hook
			return c.end(explain.Error(ctx, handle(ctx, c)))
		}
	}
	return c.end(&input.Error{Problem: fmt.Sprintf("%s has no hook %q", program, event)})
}

// Say prints a message, if there is one, with "guard: " before each line.
func (c Call) Say(message string) {
	var out strings.Builder
	for line := range strings.Lines(message) {
		out.WriteString("guard: " + text.Escape(strings.TrimSuffix(line, "\n")) + "\n")
	}
	fmt.Fprint(c.Out, out.String())
}

func (c Call) end(err error) exit.Status {
	if err == nil {
		return exit.Done
	}
	refusal, isRefusal := errors.AsType[*explain.Refusal](err)
	_, isInput := errors.AsType[*input.Error](err)
	if isRefusal || isInput {
		c.Say(err.Error())
	} else {
		c.Say("refused the change: " + text.Escape(err.Error()))
	}
	switch {
	case isInput:
		return exit.Usage
	case isRefusal && refusal.Cause == nil:
		return exit.Refused
	case errors.Is(err, git.ErrBusy):
		return exit.Busy
	default:
		return exit.Failed
	}
}

// Open is [gate.OpenInHook], with who and what the hook runs for.
func (c Call) Open(ctx context.Context, caller git.Caller, config git.Config) (gate.Gate, error) {
	above := sync.OnceValue(c.commandsAbove)
	go above() // It takes as long as git does to read its config.
	g, err := gate.OpenInHook(ctx, c.Git, config)
	if err != nil {
		return gate.Gate{}, err
	}
	g.Surface, g.Operator, g.Operation = audit.Surface(c.Hook.Event()), c.operator(g.Repo, caller, above()), c.operation(caller)
	return g, nil
}

// operation returns the operation that the hook runs in. A push is one of its own at the receiving end, although over a
// local path it inherits the environment of the command that sends it.
func (c Call) operation(caller git.Caller) gate.Operation {
	if c.onServer() && caller.Command == receivePack {
		return gate.OperationOf(nil, caller)
	}
	return gate.OperationOf(c.Git.Env, caller)
}

func (c Call) onServer() bool { return c.Hook == shim.PreReceive || c.Hook == shim.ServerTransaction }

// AnswerProbe refuses the updates, with the answer that guard verify waits for, if one of them is a probe.
func (c Call) AnswerProbe(updates []proof.Update) error {
	for _, u := range updates {
		if p, isProbe := probe.In(u); isProbe {
			return &explain.Refusal{Lines: []string{p.Answer(c.Hook)}}
		}
	}
	return nil
}
