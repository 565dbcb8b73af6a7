package gate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/exit"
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

// Say prints a message, if there is one, with "guard: " before each line.
func (c Call) Say(message string) {
	var out strings.Builder
	for line := range strings.Lines(message) {
		out.WriteString("guard: " + text.Escape(strings.TrimSuffix(line, "\n")) + "\n")
	}
	fmt.Fprint(c.Out, out.String())
}

// End prints how the hook ended, and returns its exit status.
func (c Call) End(err error) exit.Status {
	refusal, isRefusal := errors.AsType[*Refusal](err)
	_, isInput := errors.AsType[*input.Error](err)
	switch {
	case err == nil:
		return exit.Done
	case isRefusal || isInput:
		c.Say(err.Error())
	default:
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

// Open returns the gate for the repository that the hook runs in.
func (c Call) Open(ctx context.Context, caller git.Caller) (Gate, error) {
	repo, err := git.Open(ctx, c.Git)
	if err != nil {
		return Gate{}, err
	}
	g := Gate{Repo: repo, Surface: audit.Surface(c.Hook.Event()), Operation: OperationOf(c.Git.Env, caller)}
	if c.onServer() {
		g.Operator = audit.Pusher(c.Git.Env)
	} else {
		g.Operator = audit.Developer(c.Git.Env, repo.Config)
	}
	return g, nil
}

func (c Call) onServer() bool { return c.Hook == shim.PreReceive || c.Hook == shim.ServerTransaction }

// AnswerProbe refuses the updates, with the answer that guard verify waits for, if one of them is a probe.
func (c Call) AnswerProbe(updates []proof.Update) error {
	for _, u := range updates {
		if p, isProbe := probe.In(u); isProbe {
			return &Refusal{Lines: []string{p.Answer(c.Hook)}}
		}
	}
	return nil
}
