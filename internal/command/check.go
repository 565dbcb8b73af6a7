package command

import (
	"cmp"
	"context"
	"slices"

	"guard.example/guard/internal/action"
	"guard.example/guard/internal/explain"
	"guard.example/guard/internal/gate"
	"guard.example/guard/internal/prune"
	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

func (p Process) check() action.Command {
	return action.Command{
		Name: "check", Synopsis: "[REF...]",
		Short: "Say whether each ref could be deleted, and why",
		Long: `Give the verdict and the evidence for deleting each REF on its own, and exit 1
if any would be refused. With no REF, list all branches and archives, and exit 0.`,
		Example: "  guard check\n  guard check fix-login tags/v1.2 --json",
		Danger:  action.Safe,
		New:     func(c *action.Call) action.Request { return &checkRequest{session: p.session(c)} },
	}
}

type checkRequest struct {
	*session
	names []string
}

func (r *checkRequest) Params() []action.Param {
	return []action.Param{{Name: "refs", Positional: true, Strings: &r.names, Complete: r.refs(proof.Branch, proof.Tag, proof.Archive)}}
}

func (r *checkRequest) Report(ctx context.Context) (action.Report, error) {
	repo, err := r.open(ctx)
	if err != nil {
		return nil, err
	}
	g := gate.Gate{Repo: repo}
	side, err := g.OwnSide(ctx, g.OwnPlace())
	if err != nil {
		return nil, err
	}
	refs := slices.DeleteFunc(slices.Clone(side.Refs), func(ref proof.Ref) bool {
		return ref.Target != "" || ref.Name.Kind() != proof.Branch && ref.Name.Kind() != proof.Archive
	})
	if len(r.names) > 0 {
		if refs, err = namedRefs(ctx, repo, r.names); err != nil {
			return nil, err
		}
	}
	side.FetchedFrom = g.FetchedFrom(ctx, side)
	stop := r.during("Checking " + text.Count(len(refs), "ref", "refs"))
	d, err := g.Check(ctx, side, refs)
	stop()
	if err = cmp.Or(err, context.Cause(ctx)); err != nil {
		return nil, err
	}
	report := checkReport{newVerdicts(explain.WordingOf(d), d.Verdicts), prune.Undecided(d), archiveNotes(r.names, refs)}
	if len(r.names) > 0 && !d.Allowed() {
		return report, explain.Refused(ctx, g, d)
	}
	if !d.Allowed() {
		report.Notes = prune.ShallowNotes(ctx, repo)
	}
	return report, nil
}

type checkReport struct {
	verdicts
	// Undecided repeats those of the refs that could not be decided.
	Undecided []prune.Skip `json:"undecided"`
	Notes     notes        `json:"notes,omitempty"`
}

func (r checkReport) Describe(page *action.Page) {
	r.verdicts.Describe(page)
	r.Notes.Describe(page)
}
