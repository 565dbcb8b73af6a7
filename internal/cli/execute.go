package cli

import (
	"context"
	"strings"
	"time"
)

// options are the values of the layer's own flags.
type options struct {
	json, dryRun, confirmed bool
}

// result is all that a run has to say, before it is rendered as text or JSON.
type result struct {
	effect string
	// planned is the scope of a plan that was not applied.
	planned Report
	report  Report
	audit   *auditEntry
	dryRun  bool
	err     error
}

type auditEntry struct {
	Timestamp  time.Time `json:"timestamp"`
	Operator   string    `json:"operator"`
	Target     string    `json:"target"`
	Reversible bool      `json:"reversible"`
}

func (a *App) execute(ctx context.Context, c Command, args []string, given options) result {
	if c.Danger == Safe {
		report, err := c.Look(ctx, args)
		return result{report: report, err: interrupted(ctx, err, "interrupted")}
	}
	plan, err := c.Plan(context.WithValue(ctx, dryRunKey{}, given.dryRun), args)
	if err != nil {
		return result{err: interrupted(ctx, err, "interrupted: nothing was changed")}
	}
	shown := result{effect: plan.Effect.Would, planned: plan.Scope, report: plan.Aside, dryRun: given.dryRun}
	if given.dryRun {
		return shown
	}
	if needed := c.Danger == Destructive && plan.Question != "" || len(plan.WorkTree) > 0; needed && !given.confirmed {
		if !a.Console.interactive() {
			shown.err = ConfirmationRequired.Fail("nothing was changed: " + consentNeeded(plan) + "; to give it, add --" + confirmFlag)
			return shown
		}
		if err := a.Console.ask(ctx, plan); err != nil {
			return result{err: err}
		}
	}
	report, err := plan.Apply(ctx)
	done := result{report: report, err: interrupted(ctx, err, "interrupted: nothing more was changed")}
	if report != nil {
		done.effect = plan.Effect.Did
		done.audit = &auditEntry{time.Now().UTC().Truncate(time.Millisecond), a.Operator(), plan.Target, c.Reversible}
	}
	return done
}

type dryRunKey struct{}

// IsDryRun reports whether ctx is that of a plan which will only be shown. Making such a plan must leave no trace.
func IsDryRun(ctx context.Context) bool { return ctx.Value(dryRunKey{}) == true }

func consentNeeded(plan Plan) string {
	if len(plan.WorkTree) > 0 {
		return "writing " + strings.Join(plan.WorkTree, ", ") + " in the work tree needs consent"
	}
	return "this needs consent"
}

// interrupted replaces whatever error Ctrl-C caused further down.
func interrupted(ctx context.Context, err error, message string) error {
	if err != nil && ctx.Err() != nil {
		return Interrupted.Fail(message)
	}
	return err
}
