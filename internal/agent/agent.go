// Package agent is the hook that a coding agent's harness calls around each tool. Before the tool it has the work kept,
// and afterwards it tells what has vanished.
//
// It follows the harness's protocol and not guard's exit table. Whatever goes wrong here, the tool runs.
package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"guard.example/guard/internal/agent/refuse"
	"guard.example/guard/internal/exit"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/harness"
	"guard.example/guard/internal/shell"
	"guard.example/guard/internal/snapshot"
	"guard.example/guard/internal/state"
)

// Call is one run of the hook.
type Call struct {
	Git git.Git
	// Args holds the harness's name.
	Args     []string
	In       io.Reader
	Out, Err io.Writer
}

// How the hook's deadline is spent. The rest is for storing what has been found by then.
const (
	refusalTime = harness.Deadline / 4
	keepingTime = harness.Deadline * 3 / 4
)

// hook is a call whose input has been read.
type hook struct {
	git     git.Git
	harness harness.Harness
	input
	// state is guard's directory among the user's.
	state state.Dir
}

// answer is what the hook has to say.
type answer struct {
	refusal, message []string
	// failure is why some work is not kept.
	failure error
}

// Run runs the hook.
func Run(ctx context.Context, c Call) exit.Status {
	h, err := newHook(c)
	if h.Event == harness.ProbeEvent {
		h.answerProbe(ctx, c.Out, err)
		return exit.Done
	}
	a := answer{failure: err}
	if err == nil {
		a = h.withinDeadline(ctx)
	}
	if len(a.refusal) > 0 {
		fmt.Fprintln(c.Err, prefixed(a.refusal))
		return harness.RefusedStatus
	}
	if h.canTell() {
		h.tell(c.Out, slices.Concat(a.message, h.failureOnce(a.failure)))
	}
	return exit.Done
}

// newHook returns as much as it has read even with an error, since that is told in the harness's own way.
func newHook(c Call) (hook, error) {
	in, err := readInput(c.In)
	h := hook{git: c.Git, input: in}
	if err != nil {
		return h, err
	}
	name := strings.Join(c.Args, " ")
	var known bool
	if h.harness, known = harness.Named(name); !known {
		return h, fmt.Errorf("%q is no harness that this guard knows", name)
	}
	return h, nil
}

// withinDeadline gives up on work that hangs where no context reaches, as on a dead network mount.
func (h hook) withinDeadline(ctx context.Context) answer {
	late := fmt.Errorf("it took more than %s", keepingTime)
	ctx, cancel := context.WithTimeoutCause(ctx, keepingTime, late)
	defer cancel()
	done := make(chan answer, 1)
	go func() {
		var a answer
		if fault := catchPanic(func() { a = h.run(ctx) }); fault != nil {
			a.failure = fault
		}
		done <- a
	}()
	select {
	case a := <-done:
		return a
	case <-time.After(harness.Deadline):
		return answer{failure: late}
	}
}

// catchPanic returns a panic as an error.
func catchPanic(work func()) (fault error) {
	defer func() {
		if cause := recover(); cause != nil {
			fault = fmt.Errorf("a fault in guard: %v", cause)
		}
	}()
	work()
	return nil
}

func (h hook) run(ctx context.Context) answer {
	if !h.before() && !slices.Contains(h.harness.After, h.Event) {
		return answer{}
	}
	// A command is read only to keep more, so a fault in reading it must not cost the snapshot.
	var command reading
	readFault := catchPanic(func() { command = h.read(ctx) })
	if readFault != nil {
		command.reach = h.wholeWorkTree()
	}
	if len(command.refusal) > 0 {
		return answer{refusal: command.refusal}
	}
	dir, err := harness.StateDir(h.git.Env)
	if err != nil {
		return answer{failure: err}
	}
	h.state = state.Dir(dir)
	_ = h.harness.NoteCall(dir) // Only verify reads it.
	r := command.reach
	if !h.before() {
		r = h.closeCall(ctx, r)
	}
	losses, keepErr := h.keep(ctx, r)
	message := slices.Concat(command.unchecked, describeRemoval(r, command.script), describe(losses, h.Cwd))
	// This reads shell code too: that of the clone's hooks.
	hooksFault := catchPanic(func() { message = append(message, h.stoppedHooks(ctx)...) })
	return answer{message: message, failure: errors.Join(keepErr, readFault, hooksFault)}
}

// reading is what the hook makes of a tool's command.
type reading struct {
	script  shell.Script
	refusal []string
	reach   reach
	// unchecked says so if the command may be one to refuse, for all that guard could find out.
	unchecked []string
}

func (h hook) read(ctx context.Context) reading {
	script := shell.Read(h.command(), h.dir(), h.git.Env)
	var verdict refuse.Verdict
	var err error
	if h.before() {
		ctx, cancel := context.WithTimeout(ctx, refusalTime)
		defer cancel()
		// What cannot be checked is let through, and the snapshot has its own say.
		verdict, err = refuse.Check(ctx, h.git, script)
	}
	if len(verdict.Refusal) > 0 {
		return reading{refusal: verdict.Refusal}
	}
	r := h.reach(script)
	r.RemovedWithoutLoss = verdict.RemovedWithoutLoss
	return reading{script: script, reach: r, unchecked: describeUnchecked(err)}
}

func (h hook) before() bool { return slices.Contains(h.harness.Before, h.Event) }

// canTell reports whether a notice would reach the model now.
func (h hook) canTell() bool { return !h.harness.SilentBeforeTool || !h.before() }

func prefixed(lines []string) string { return "guard: " + strings.Join(lines, "\nguard: ") }

// tell writes a message for the model and for the person.
func (h hook) tell(out io.Writer, lines []string) {
	if len(lines) == 0 {
		return
	}
	type forModel struct {
		Event   harness.Event `json:"hookEventName"`
		Context string        `json:"additionalContext"`
	}
	reply := struct {
		ForModel  *forModel `json:"hookSpecificOutput,omitempty"`
		ForPerson string    `json:"systemMessage"`
	}{ForPerson: prefixed(lines)}
	if h.Event != "" {
		reply.ForModel = &forModel{h.Event, reply.ForPerson}
	}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(reply) // There is nobody else to tell.
}

// answerProbe tells verify whether work could be kept.
func (h hook) answerProbe(ctx context.Context, out io.Writer, failure error) {
	_, gitErr := h.git.Version(ctx)
	store, err := snapshot.Open(h.git)
	if err == nil {
		err = store.Writable()
	}
	reply := harness.ProbeAnswer{Guard: harness.Ready}
	if err := errors.Join(failure, gitErr, err); err != nil {
		reply = harness.ProbeAnswer{Guard: harness.Failed, Cause: err.Error()}
	}
	_ = json.NewEncoder(out).Encode(reply) // verify takes silence for a failure too.
}
