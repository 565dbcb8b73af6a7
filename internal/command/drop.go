package command

import (
	"context"
	"errors"
	"fmt"
	"time"

	"guard.example/guard/internal/action"
	"guard.example/guard/internal/age"
	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/explain"
	"guard.example/guard/internal/prune"
	"guard.example/guard/proof"
)

func (p Process) drop() action.Command {
	return action.Command{
		Name: "drop", Synopsis: "PATTERN...",
		Short: "Get branches out of the way, and lose nothing",
		Long: `Delete the branches that match, merged or not. A branch whose work is nowhere
else is first archived under refs/archive/, and guard restore brings it back.

A tracking or pull ref counts as a copy only if its remote has just confirmed
it. Offline, such a branch is archived.

The default branch, protected branches and those in use stay. So does a
long-lived branch, such as develop, unless a PATTERN other than * and **
matches it. * matches no slash, and ** does.`,
		Example: "  guard drop fix-login\n  guard drop --older-than 90d '**' --dry-run\n  guard drop --remote origin 'spike/*'",
		Danger:  action.Destructive, Reversible: true, UsesRemotes: true,
		New: func(c *action.Call) action.Request { return &dropRequest{session: p.session(c)} },
	}
}

type dropRequest struct {
	*session
	patterns          []string
	remote, olderThan string
	// age is olderThan, once that has been validated.
	age *age.Age
}

func (r *dropRequest) Params() []action.Param {
	return []action.Param{
		{Name: "patterns", Positional: true, Strings: &r.patterns, Complete: r.refs(proof.Branch)},
		{Name: "remote", String: &r.remote, ChoosesTarget: true, Help: "drop branches of the remote `NAME` instead", Complete: r.remotes},
		{Name: "older-than", String: &r.olderThan, Help: "only those whose last commit is older than `AGE`, such as 90d or 2w"},
	}
}

func (r *dropRequest) Validate() error {
	if len(r.patterns) == 0 {
		return errors.New("name the branches to drop")
	}
	if !r.call.Given["older-than"] {
		return nil
	}
	parsed, err := age.Parse(r.olderThan)
	r.age = &parsed
	return err
}

func (r *dropRequest) Plan(ctx context.Context) (action.Plan, error) {
	pruner, at, err := r.pruner(ctx, audit.Drop, r.remote, proof.Branch)
	if err != nil {
		return action.Plan{}, err
	}
	pruner.Patterns = r.patterns
	dropper := prune.NewDropper(*pruner)
	var older string
	if r.age != nil {
		dropper.Before = r.age.Before(time.Now())
		older = " older than " + r.age.String()
	}
	planned, err := dropper.Plan(ctx)
	if _, isUsage := errors.AsType[prune.PatternError](err); isUsage {
		err = action.Usage.Fail(err.Error())
	}
	if err != nil {
		return action.Plan{}, err
	}
	plan := action.Plan{
		Effect: action.Effect{Would: "would_delete", Did: "deleted"}, Target: at.target, Operator: string(pruner.Gate.Operator),
		Scope: newDroppedRefs(planned), Aside: leftAlone(planned),
		Apply: func(ctx context.Context) (action.Report, error) {
			done, err := dropper.Apply(ctx, planned)
			return dropReport{newDroppedRefs(done), r.stillAlone(planned, done), at}, err
		},
	}
	switch which := at.count(len(planned.Deleted)) + older + at.where; {
	case len(planned.Deleted) == 0:
	case len(planned.Archived) == 0:
		plan.Question = fmt.Sprintf("Delete %s?", which)
	case len(planned.Archived) == len(planned.Deleted):
		plan.Question = fmt.Sprintf("Archive and delete %s?", which)
	default:
		plan.Question = fmt.Sprintf("Delete %s, after archiving %d?", which, len(planned.Archived))
	}
	return plan, nil
}

type droppedRefs struct {
	Refs []droppedRef `json:"refs"`
}

type droppedRef struct {
	verdictEntry
	// Archive holds the branch's commits, or is nil if they are elsewhere. ArchiveIsNew says that it is made for them.
	Archive      *proof.RefName `json:"archive"`
	ArchiveIsNew bool           `json:"archive_is_new"`
}

func newDroppedRefs(r prune.Result) droppedRefs {
	refs := []droppedRef{}
	for _, e := range newVerdicts(explain.Wording{}, r.Deleted).Refs {
		ref := droppedRef{verdictEntry: e}
		if archive, isNew := r.Archived[e.Ref]; isNew {
			ref.Archive, ref.ArchiveIsNew = &archive, true
		} else if e.Witness.Kind() == proof.Archive {
			ref.Archive = &e.Witness
		}
		refs = append(refs, ref)
	}
	return droppedRefs{refs}
}

func (d droppedRefs) Describe(page *action.Page) {
	rows := make([][]action.Cell, len(d.Refs))
	for i, e := range d.Refs {
		rows[i] = []action.Cell{action.Plain.Text(shortName(e.Ref)), proofCell(e.Proof), action.Plain.Text(e.Evidence)}
		if e.ArchiveIsNew {
			rows[i][1], rows[i][2] = action.Plain.Text("none"), action.Plain.Text("to be archived as "+string(*e.Archive))
		}
	}
	page.Table([]string{"REF", "PROOF", "EVIDENCE"}, rows)
	if len(rows) == 0 {
		page.Line(action.Plain.Text("No branch to delete."))
	}
}

type dropReport struct {
	droppedRefs
	skippedRefs
	at subject
}

func (d dropReport) Describe(page *action.Page) {
	for _, e := range d.Refs {
		why := e.Evidence
		if e.ArchiveIsNew {
			why = "archived as " + string(*e.Archive)
		}
		line := deletedLine(e.verdictEntry, d.at)
		line[len(line)-1].Text += ":"
		page.Line(append(line, action.Plain.Text(why))...)
	}
	d.skippedRefs.Describe(page)
	if len(d.Refs) == 0 {
		page.Line(action.Plain.Text("No branch was deleted."))
	}
}
