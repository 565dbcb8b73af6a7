package command

import (
	"context"
	"fmt"

	"guard.example/guard/internal/action"
	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/explain"
	"guard.example/guard/internal/pattern"
	"guard.example/guard/internal/prune"
	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

func (p Process) prune() action.Command {
	return action.Command{
		Name: "prune", Synopsis: "[PATTERN...]",
		Short: "Delete the branches that the default branch contains",
		Long: `Delete the branches whose work is in the default branch: merged, squashed,
rebased or picked. Each is proven again just before it goes, and guard restore
brings it back. The default branch, protected branches and those in use stay.

A long-lived branch, such as main, develop or release/1.2, stays unless a
PATTERN other than * and ** matches it. On a remote, so does any branch that
marks a commit of the default branch.`,
		Example: "  guard prune --dry-run\n  guard prune --remote origin 'fix/*'",
		Danger:  action.Destructive, Reversible: true,
		New: func(c *action.Call) action.Request { return &pruneRequest{session: p.session(c)} },
	}
}

type pruneRequest struct {
	*session
	patterns []string
	remote   string
}

func (r *pruneRequest) Params() []action.Param {
	return []action.Param{
		{Name: "patterns", Positional: true, Strings: &r.patterns, Complete: r.refs(proof.Branch)},
		{Name: "remote", String: &r.remote, Help: "prune the remote `NAME` instead", Complete: r.remotes},
	}
}

func (r *pruneRequest) Plan(ctx context.Context) (action.Plan, error) {
	if err := pattern.Validate(r.patterns...); err != nil {
		return action.Plan{}, action.Usage.Fail(err.Error())
	}
	g, err := r.gate(ctx, audit.Prune)
	if err != nil {
		return action.Plan{}, err
	}
	target, where := g.Repo.CommonDir, ""
	if r.remote != "" {
		if g.Remote, err = destination(ctx, g.Repo, r.remote); err != nil {
			return action.Plan{}, err
		}
		target, where = g.Remote.String(), " on "+g.Remote.String()
	}
	pruner := prune.Pruner{Gate: g, Patterns: r.patterns, Working: func(n int) func() { return r.during("Proving " + branches(n)) }}
	planned, err := pruner.Plan(ctx)
	if err != nil {
		return action.Plan{}, err
	}
	plan := action.Plan{
		Effect: action.Effect{Would: "would_delete", Did: "deleted"}, Target: target, Operator: string(g.Operator),
		Scope: prunedRefs{newVerdicts(explain.Wording{}, planned.Deleted)}, Aside: leftAlone(planned),
		Apply: func(ctx context.Context) (action.Report, error) {
			done, err := pruner.Apply(ctx, planned)
			return pruneReport{newVerdicts(explain.Wording{}, done.Deleted), leftAlone(done), where}, err
		},
	}
	if len(planned.Deleted) > 0 {
		plan.Question = fmt.Sprintf("Delete %s%s?", branches(len(planned.Deleted)), where)
	}
	return plan, nil
}

func branches(n int) string { return text.Count(n, "branch", "branches") }

type prunedRefs struct{ verdicts }

func (p prunedRefs) Describe(page *action.Page) {
	p.verdicts.Describe(page)
	if len(p.Refs) == 0 {
		page.Line(action.Plain.Text("No branch to delete."))
	}
}

type skippedRefs struct {
	Skipped   []prune.Skip `json:"skipped"`
	Undecided []prune.Skip `json:"undecided"`
}

func leftAlone(r prune.Result) skippedRefs {
	return skippedRefs{append([]prune.Skip{}, r.Skipped...), append([]prune.Skip{}, r.Undecided...)}
}

func (s skippedRefs) Describe(page *action.Page) {
	for _, skip := range s.Skipped {
		page.Line(action.Dim.Text(fmt.Sprintf("Skipped %s: %s", skip.Ref.Short(), skip.Reason)))
	}
	for _, skip := range s.Undecided {
		page.Line(action.Bad.Text(fmt.Sprintf("Could not decide %s: %s", skip.Ref.Short(), skip.Reason)))
	}
}

type pruneReport struct {
	verdicts
	skippedRefs
	where string
}

func (p pruneReport) Describe(page *action.Page) {
	for _, e := range p.Refs {
		page.Line(action.Plain.Text("Deleted"), action.Good.Text(e.Ref.Short()+p.where), action.Plain.Text("(was "+e.Old.Short()+")"))
	}
	p.skippedRefs.Describe(page)
	if len(p.Refs) == 0 {
		page.Line(action.Plain.Text("No branch was deleted."))
	}
}
