package command

import (
	"context"
	"errors"
	"slices"
	"time"

	"guard.example/guard/internal/action"
	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/explain"
	"guard.example/guard/internal/forge"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/state"
	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

func (p Process) log() action.Command {
	return action.Command{
		Name: "log", Synopsis: "[REF] [--forge APP_INI]",
		Short: "Show what guard allowed and refused, newest first",
		Long: `Show each verdict on a destructive change, and each command that changed
something, newest first. guard restore takes any tip that is listed as allowed.`,
		Example: "  guard log\n  guard log fix-login --json",
		Danger:  action.Safe,
		New:     func(c *action.Call) action.Request { return &logRequest{session: p.session(c)} },
	}
}

type logRequest struct {
	*session
	ref, forge string
}

func (r *logRequest) Params() []action.Param {
	return []action.Param{
		{Name: "ref", Positional: true, String: &r.ref, Complete: r.loggedRefs},
		{Name: "forge", String: &r.forge, Help: forgeHelp},
	}
}

func (r *logRequest) Report(ctx context.Context) (action.Report, error) {
	all, names := !r.call.Given["ref"], git.Spellings(unescaped(r.ref))
	wanted := func(record audit.Record) bool { return all || slices.Contains(names, record.Ref) }
	if r.forge != "" {
		return r.forgeLog(wanted)
	}
	log, err := r.readLog(ctx, wanted)
	if err != nil {
		return nil, err
	}
	return logReport{Records: []logRecord{}}.with(log, nil), nil
}

// forgeLog merges the logs of all repositories. One that cannot be read is an error, and does not hide the rest.
func (r *logRequest) forgeLog(wanted func(audit.Record) bool) (action.Report, error) {
	instance, err := r.openForge(r.forge)
	if err != nil {
		return nil, err
	}
	repositories, err := instance.Repositories()
	if err != nil {
		return nil, err
	}
	report := logReport{Records: []logRecord{}}
	// The instance's own log, of installs and uninstalls, is in its git home.
	for _, repository := range append(repositories, forge.Repository{Dir: instance.Home}) {
		log, unreadable := audit.Read(state.In(repository.Dir), wanted)
		report, err = report.with(log, &repository.Name), errors.Join(err, unreadable)
	}
	slices.SortStableFunc(report.Records, func(a, b logRecord) int { return b.Timestamp.Compare(a.Timestamp) })
	return report, err
}

func (s *session) readLog(ctx context.Context, wanted func(audit.Record) bool) (audit.Log, error) {
	repo, err := s.open(ctx)
	if err != nil {
		return audit.Log{}, err
	}
	return audit.Read(state.In(repo.CommonDir), wanted)
}

// loggedRefs completes the name of a ref that is in the log, and may be gone.
func (s *session) loggedRefs(ctx context.Context, args []string) (names []string) {
	log, _ := s.readLog(ctx, func(r audit.Record) bool { return len(args) == 0 && r.Ref != "" }) // A completion has no way to complain.
	for _, r := range log.Records {
		names = append(names, shortName(r.Ref))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

type logReport struct {
	Records []logRecord `json:"records"`
	Damaged int         `json:"damaged_lines"`
}

type logRecord struct {
	// Repository is set in a forge's log alone. There it is empty in a record about the instance.
	Repository *string `json:"repository,omitempty"`
	audit.Record
}

// with returns the report with the records of one more log.
func (l logReport) with(log audit.Log, repository *string) logReport {
	l.Damaged += log.Damaged
	for _, record := range log.Records {
		l.Records = append(l.Records, logRecord{repository, record})
	}
	return l
}

func (l logReport) Describe(page *action.Page) {
	header := []string{"WHEN", "CHANGE", "REF", "TIP", "PROOF", "WHO"}
	if len(l.Records) > 0 && l.Records[0].Repository != nil {
		header = slices.Insert(header, 1, "REPOSITORY")
	}
	var rows [][]action.Cell
	for _, r := range l.Records {
		for _, row := range logRows(r.Record) {
			if r.Repository != nil {
				row = slices.Insert(row, 1, action.Plain.Text(*r.Repository))
			}
			rows = append(rows, row)
		}
	}
	page.Table(header, rows)
	if l.Damaged > 0 {
		page.Line(action.Dim.Text(text.Count(l.Damaged, "damaged line was", "damaged lines were") + " passed over."))
	}
}

// logRows returns a row for a record, and one for each earlier tip that was kept with it.
func logRows(r audit.Record) [][]action.Cell {
	when := action.Abbreviated(r.Timestamp.Local().Format(shortTime), r.Timestamp.Format(time.RFC3339))
	name := shortName(r.Ref)
	if r.Remote != "" {
		name = r.Remote + " " + name
	}
	ref, who := action.Plain.Text(name), action.Abbreviated(r.Operator.Short(), string(r.Operator))
	change, tip, verdict := string(r.Surface), r.New, action.Plain.Text("")
	if r.Surface == audit.Drop {
		change = "archive" // That is all that drop creates.
	}
	if r.Ref != "" && (r.Proof == nil || *r.Proof != proof.Free) {
		change, tip, verdict = explain.Verb(proof.Update{Ref: r.Ref, Old: r.Old, New: r.New}), r.Old, proofCell(r.Proof)
	}
	rows := [][]action.Cell{{when, action.Plain.Text(change), ref, idCell(tip), verdict, who}}
	for _, id := range r.Kept {
		if id != r.Old {
			rows = append(rows, []action.Cell{when, action.Dim.Text("earlier"), ref, idCell(id), action.Dim.Text(string(proof.Kept)), who})
		}
	}
	return rows
}
