package command

import (
	"context"
	"fmt"

	"guard.example/guard/internal/action"
	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/explain"
	"guard.example/guard/internal/pattern"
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
marks a commit of the default branch.

--fetch first asks the remotes for new merges, and for the pull requests that a
branch may be an earlier state of. Asking moves no ref but the tracking copy of
each default branch.`,
		Example: "  guard prune --fetch --dry-run\n  guard prune --remote origin 'fix/*'\n  guard prune --archives",
		Danger:  action.Destructive, Reversible: true, UsesRemotes: true,
		New: func(c *action.Call) action.Request { return &pruneRequest{session: p.session(c)} },
	}
}

type pruneRequest struct {
	*session
	patterns        []string
	remote          string
	fetch, archives bool
}

func (r *pruneRequest) Params() []action.Param {
	return []action.Param{
		{Name: "patterns", Positional: true, Strings: &r.patterns, Complete: r.prunableRefs},
		{Name: "remote", String: &r.remote, ChoosesTarget: true, Help: "prune the remote `NAME` instead", Complete: r.remotes},
		{Name: "fetch", Bool: &r.fetch, Help: "first ask the remotes for merges and pull requests"},
		{Name: "archives", Bool: &r.archives, Help: "prune archives instead of branches"},
	}
}

func (r *pruneRequest) kind() proof.Kind {
	if r.archives {
		return proof.Archive
	}
	return proof.Branch
}

func (r *pruneRequest) prunableRefs(ctx context.Context, args []string) []string {
	return r.refs(r.kind())(ctx, args)
}

func (r *pruneRequest) Plan(ctx context.Context) (action.Plan, error) {
	if err := pattern.Validate(r.patterns...); err != nil {
		return action.Plan{}, action.Usage.Fail(err.Error())
	}
	pruner, at, err := r.pruner(ctx, audit.Prune, r.remote, r.kind())
	if err != nil {
		return action.Plan{}, err
	}
	pruner.Patterns, pruner.Fetch = r.patterns, r.fetch
	planned, err := pruner.Plan(ctx)
	if err != nil {
		return action.Plan{}, err
	}
	plan := action.Plan{
		Effect: action.Effect{Would: "would_delete", Did: "deleted"}, Target: at.target, Operator: string(pruner.Gate.Operator),
		Scope: prunedRefs{newVerdicts(explain.Wording{}, planned.Deleted), at}, Aside: leftAlone(planned),
		Apply: func(ctx context.Context) (action.Report, error) {
			done, err := pruner.Apply(ctx, planned)
			return pruneReport{newVerdicts(explain.Wording{}, done.Deleted), r.stillAlone(planned, done), at}, err
		},
	}
	if len(planned.Deleted) > 0 {
		plan.Question = fmt.Sprintf("Delete %s%s?", at.count(len(planned.Deleted)), at.where)
	}
	return plan, nil
}

type prunedRefs struct {
	verdicts
	at subject
}

func (p prunedRefs) Describe(page *action.Page) {
	p.verdicts.Describe(page)
	if len(p.Refs) == 0 {
		page.Line(action.Plain.Text("No " + p.at.singular + " to delete."))
	}
}

type pruneReport struct {
	verdicts
	skippedRefs
	at subject
}

func (p pruneReport) Describe(page *action.Page) {
	for _, e := range p.Refs {
		page.Line(deletedLine(e, p.at)...)
	}
	p.skippedRefs.Describe(page)
	if len(p.Refs) == 0 {
		page.Line(action.Plain.Text("No " + p.at.singular + " was deleted."))
	}
}
