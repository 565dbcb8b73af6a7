package command

import (
	"context"
	"slices"
	"strconv"
	"time"

	"guard.example/guard/internal/action"
	"guard.example/guard/internal/explain"
	"guard.example/guard/internal/prune"
	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

func (p Process) archives() action.Command {
	return action.Command{
		Name:  "archives",
		Short: "List the archives, and say which have landed",
		Long: `List the refs under refs/archive/: the age and the author of each one's last
commit, how many commits the default branch does not reach, and whether their
work has landed there since. guard restore NAME takes one up again, and
guard prune --archives clears those that have landed.`,
		Example: "  guard archives\n  guard archives --remote origin --json",
		Danger:  action.Safe, UsesRemotes: true,
		New: func(c *action.Call) action.Request { return &archivesRequest{session: p.session(c)} },
	}
}

type archivesRequest struct {
	*session
	remote string
}

func (r *archivesRequest) Params() []action.Param {
	return []action.Param{
		{Name: "remote", String: &r.remote, ChoosesTarget: true, Help: "list those of the remote `NAME` instead", Complete: r.remotes},
	}
}

func (r *archivesRequest) Report(ctx context.Context) (action.Report, error) {
	pruner, at, err := r.pruner(ctx, "", r.remote, proof.Archive)
	if err == nil && r.remote != "" {
		err = r.fetchIntoScratch(pruner.Gate.Repo)
	}
	if err != nil {
		return nil, err
	}
	archives, undecided, err := pruner.ListArchives(ctx)
	if err != nil {
		return nil, err
	}
	report := archivesReport{Archives: []archiveEntry{}, Undecided: append([]prune.Skip{}, undecided...), at: at}
	for _, a := range archives {
		e := archiveEntry{
			Ref: a.Ref.Name, Name: proof.RefName(a.Ref.Name.Short()), Tip: a.Ref.ID, Date: a.Tip.Date, Age: a.Tip.Age,
			Author: text.Escape(a.Tip.Author), Subject: text.Escape(a.Tip.Subject), Commits: a.Commits, Landed: a.Landed.Allowed(),
		}
		if e.Landed {
			e.Proof = &a.Landed.Proof
			e.Evidence = text.Escape(explain.Wording{}.Why(a.Landed))
		}
		report.Archives = append(report.Archives, e)
	}
	if slices.ContainsFunc(report.Archives, func(e archiveEntry) bool { return !e.Landed }) {
		report.Notes = prune.ShallowNotes(ctx, pruner.Gate.Repo)
	}
	return report, nil
}

type archivesReport struct {
	Archives  []archiveEntry `json:"archives"`
	Undecided []prune.Skip   `json:"undecided"`
	Notes     notes          `json:"notes,omitempty"`
	at        subject
}

type archiveEntry struct {
	Ref      proof.RefName `json:"ref"`
	Name     proof.RefName `json:"name"`
	Tip      proof.ID      `json:"tip"`
	Date     time.Time     `json:"date,omitzero"`
	Age      string        `json:"age"`
	Author   string        `json:"author"`
	Subject  string        `json:"subject"`
	Commits  int           `json:"commits"`
	Landed   bool          `json:"landed"`
	Proof    *proof.Proof  `json:"proof"`
	Evidence string        `json:"evidence,omitempty"`
}

func (r archivesReport) Describe(page *action.Page) {
	unknown := map[proof.RefName]bool{}
	for _, skip := range r.Undecided {
		unknown[skip.Ref] = true
	}
	rows := make([][]action.Cell, len(r.Archives))
	for i, e := range r.Archives {
		landed := action.Plain.Text("no")
		if e.Landed {
			landed = action.Good.Text("yes")
		} else if unknown[e.Ref] {
			landed = action.Bad.Text("unknown")
		}
		rows[i] = []action.Cell{
			action.Plain.Text(string(e.Name)), action.Plain.Text(e.Age), action.Plain.Text(e.Author),
			action.Plain.Text(strconv.Itoa(e.Commits)), landed, action.Plain.Text(e.Subject),
		}
	}
	page.Table([]string{"ARCHIVE", "AGE", "AUTHOR", "COMMITS", "LANDED", "SUBJECT"}, rows)
	skippedRefs{Undecided: r.Undecided, Notes: r.Notes}.Describe(page)
	if len(rows) == 0 {
		page.Line(action.Plain.Text("There is no archive" + r.at.where + "."))
	}
}
