package action

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"
)

// Face is where a call meets its user while it runs.
type Face interface {
	// Progress shows that slow work is going on, until stop. Any goroutine may count.
	Progress(label string) (count func(done, total int), stop func())
	// Announce is Progress for work that may itself prompt on the terminal, as git does for a password.
	Announce(label string)
	// CanAsk reports whether somebody can see a question and answer it.
	CanAsk() bool
	// Ask shows a page and a question, and reports whether the answer is yes.
	Ask(ctx context.Context, page Page, question string) (bool, error)
}

// Call is one run of a command, and all of its state. A face sets the Params, notes which are Given, and calls Run.
type Call struct {
	Face Face
	// Params are the request's, and those that come with the command's danger level.
	Params []Param
	// Given holds the names of the Params that the user gave.
	Given        map[string]bool
	JSON, DryRun bool
	// Prompted says that the user has been shown the plan.
	Prompted bool

	confirmed bool
	command   Command
	request   Request
	program   Program
	cleanups  []func()
}

// NewCall returns a call that shares nothing with any other.
func (p Program) NewCall(command Command, face Face) *Call {
	c := &Call{Face: face, Given: map[string]bool{}, command: command, program: p}
	c.request = command.New(c)
	c.Params = append(c.request.Params(), Param{Name: "json", Bool: &c.JSON, TerminalOnly: true, Help: "print one JSON object"})
	if command.Danger != Safe {
		c.Params = append(c.Params, Param{Name: "dry-run", Bool: &c.DryRun, Help: "show what would change, and change nothing"})
	}
	if command.Danger == Destructive || command.WritesWorkTree {
		c.Params = append(c.Params,
			Param{Name: "confirm-destructive", Bool: &c.confirmed, Help: "give consent without a prompt; it is never proof"})
	}
	return c
}

// Cleanup has a function run when the call ends, whether or not its plan is applied.
func (c *Call) Cleanup(f func()) { c.cleanups = append(c.cleanups, f) }

// Validate says what is wrong with the request. Run does so too; a face may do it first, to point to its help.
func (c *Call) Validate() error {
	var targets []string
	for _, p := range c.Params {
		switch given := c.Given[p.Name]; {
		case p.Required && !given:
			return errors.New(p.Name + " is missing")
		// A script's variable that was never set must not mean the default, or everything.
		case given && p.Strings != nil && slices.Contains(*p.Strings, ""):
			return errors.New("an argument is empty")
		case given && p.String != nil && *p.String == "" && p.Positional:
			return errors.New("the " + p.Name + " is empty")
		case given && p.String != nil && *p.String == "" && !p.MayBeEmpty:
			return errors.New("--" + p.Name + " is empty")
		case p.ChoosesTarget && given:
			targets = append(targets, "--"+p.Name)
		}
	}
	if len(targets) > 1 {
		return errors.New(strings.Join(targets, " and ") + " do not go together")
	}
	if request, hasRules := c.request.(Validator); hasRules {
		return request.Validate()
	}
	return nil
}

// Run runs the command. It is the only way to a plan's Apply, so no face can pass over a dry run or consent.
func (c *Call) Run(ctx context.Context) Result {
	defer func() {
		for _, cleanup := range c.cleanups {
			cleanup()
		}
	}()
	if err := c.Validate(); err != nil {
		return Result{Failure: Usage.Fail(err.Error())}
	}
	if c.command.Danger == Safe {
		report, err := c.request.(Reporter).Report(ctx)
		return Result{report: report, Failure: c.failure(ctx, err, "interrupted")}
	}
	plan, err := c.request.(Planner).Plan(ctx)
	if err != nil {
		return Result{Failure: c.failure(ctx, err, "interrupted: nothing was changed")}
	}
	shown := Result{Effect: plan.Effect.Would, WouldAffect: plan.Scope, report: plan.Aside, dryRun: c.DryRun}
	switch needsConsent := c.command.Danger == Destructive && plan.Question != "" || len(plan.WorkTree) > 0; {
	case c.DryRun:
		return shown
	case !needsConsent || c.confirmed:
	case !c.Face.CanAsk():
		what := "this"
		if len(plan.WorkTree) > 0 {
			what = "writing " + strings.Join(plan.WorkTree, ", ") + " in the work tree"
		}
		shown.Failure = ConfirmationRequired.Fail("nothing was changed: " + what + " needs consent; to give it, add --confirm-destructive")
		return shown
	default:
		if err := c.ask(ctx, plan, shown.Page()); err != nil {
			return Result{Failure: c.failure(ctx, err, "interrupted: nothing was changed")}
		}
	}
	report, err := plan.Apply(ctx)
	done := Result{report: report, Failure: c.failure(ctx, err, "interrupted: nothing more was changed")}
	if report != nil && plan.Effect.Did != "" {
		done.Effect = plan.Effect.Did
		done.Audit = &auditEntry{time.Now().UTC().Truncate(time.Millisecond), plan.Operator, plan.Target, c.command.Reversible}
	}
	return done
}

// ask returns nil only for a yes.
func (c *Call) ask(ctx context.Context, plan Plan, page Page) error {
	for _, path := range plan.WorkTree {
		page.Line(Plain.Text("This writes into the work tree:"), Plain.Text(path))
	}
	c.Prompted = true
	yes, err := c.Face.Ask(ctx, page, plan.Question)
	if err == nil && !yes {
		return Declined.Fail("declined: nothing was changed")
	}
	return err
}

// failure gives an error its code. After Ctrl-C, ifInterrupted replaces whatever error that caused further down.
func (c *Call) failure(ctx context.Context, err error, ifInterrupted string) *Failure {
	switch failure, hasCode := errors.AsType[*Failure](err); {
	case err != nil && ctx.Err() != nil:
		return Interrupted.Fail(ifInterrupted)
	case err == nil || hasCode:
		return failure
	}
	return c.program.Classify(err).Fail(err.Error())
}
