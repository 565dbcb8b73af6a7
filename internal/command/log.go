package command

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"guard.example/guard/internal/action"
	"guard.example/guard/internal/age"
	"guard.example/guard/internal/ask"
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
		Name: "log", Synopsis: "[--remote NAME | --forge APP_INI] [--since AGE] [--refused] [--limit N] [REF]",
		Short: "Show what guard allowed and refused, newest first",
		Long: `Show each verdict on a destructive change, whether the ref then moved, and each
command that changed something, newest first. guard restore takes any tip that
is listed as allowed.`,
		Example: "  guard log\n  guard log fix-login --json\n  guard log --refused --since 7d --limit 20\n  guard log --remote origin",
		Danger:  action.Safe, UsesRemotes: true,
		New: func(c *action.Call) action.Request { return &logRequest{session: p.session(c)} },
	}
}

type logRequest struct {
	*session
	ref, remote, forge, since, limit string
	query                            audit.Query
}

func (r *logRequest) Params() []action.Param {
	return []action.Param{
		{Name: "ref", Positional: true, String: &r.ref, Complete: r.loggedRefs},
		{
			Name: "remote", ChoosesTarget: true, String: &r.remote, Complete: r.remotes,
			Help: "the log of the guarded server behind the remote `NAME`; needs the right to push",
		},
		{Name: "forge", ChoosesTarget: true, TerminalOnly: true, String: &r.forge, Help: forgeHelp},
		{Name: "since", String: &r.since, Help: "only records younger than `AGE`, such as 12h or 7d"},
		{Name: "refused", Bool: &r.query.Refused, Help: "only changes that were refused"},
		{Name: "limit", Numeric: true, String: &r.limit, Help: "only the newest `N` records"},
	}
}

func (r *logRequest) Validate() (err error) {
	if r.call.Given["ref"] {
		r.query.Refs = git.Spellings(unescaped(r.ref))
	}
	if r.call.Given["limit"] {
		if r.query.Limit, err = strconv.Atoi(r.limit); err != nil || r.query.Limit < 1 {
			return fmt.Errorf("--limit: %.40q is not a number of records, such as 20", r.limit)
		}
	}
	if r.call.Given["since"] {
		since, err := age.Parse(r.since)
		if err != nil {
			return fmt.Errorf("--since: %w", err)
		}
		r.query.Since = since.Before(time.Now())
	}
	return nil
}

func (r *logRequest) Report(ctx context.Context) (action.Report, error) {
	if r.forge != "" {
		return r.forgeLog(ctx)
	}
	if r.remote != "" {
		return r.remoteLog(ctx)
	}
	repo, err := r.open(ctx)
	if err != nil {
		return nil, err
	}
	log, err := audit.Read(ctx, state.In(repo.CommonDir), r.query, func() (*git.Repo, error) { return repo, nil })
	if err != nil {
		return nil, err
	}
	return newLogReport(log.Shown(forge.Serves(repo.CommonDir))), nil
}

func (r *logRequest) remoteLog(ctx context.Context) (action.Report, error) {
	server, err := r.server(ctx, r.remote)
	if err != nil {
		return nil, err
	}
	log, err := server.Log(ctx, r.query)
	if err != nil {
		return nil, err
	}
	report := newLogReport(log) // The server has made it fit to be shown.
	report.Truncated = len(log.Records) == ask.MaxRecords && r.query.Limit != ask.MaxRecords
	return report, nil
}

// forgeLog merges the logs of all repositories. One that cannot be read is an error, and does not hide the rest.
func (r *logRequest) forgeLog(ctx context.Context) (action.Report, error) {
	instance, err := r.openForge(r.forge)
	if err != nil {
		return nil, err
	}
	if err := instance.CheckAlone(r.Git.Env); err != nil {
		return nil, err
	}
	repositories, err := instance.Repositories()
	if err != nil {
		return nil, err
	}
	forgeGit := sync.OnceValues(func() (forge.Git, error) { return instance.Git(ctx, r.Git.Env) })
	report := newLogReport(audit.Log{})
	query := r.query
	// The instance's own log, of installs and uninstalls, is in its git home.
	for _, repository := range append(repositories, forge.Repository{Dir: instance.Home}) {
		log, unreadable := audit.Read(ctx, state.In(repository.Dir), query, func() (*git.Repo, error) {
			g, err := forgeGit()
			if err != nil {
				return nil, err
			}
			return git.Open(ctx, g.In(repository.Dir).With("GIT_DIR="+repository.Dir))
		})
		const onForge = true
		report.add(log.Shown(onForge), &repository.Name)
		err = errors.Join(err, unreadable)
		if query.Limit > 0 && len(report.Records) >= query.Limit {
			report.sort()
			report.Records = report.Records[:query.Limit]
			query.Since = report.Records[query.Limit-1].Timestamp // Nothing older can be shown any more.
		}
	}
	report.sort()
	return report, err
}

// maxCompletions bounds the reading of a long log while the user waits at the prompt.
const maxCompletions = 10_000

// loggedRefs completes the name of a ref that is in the log, and may be gone.
func (s *session) loggedRefs(ctx context.Context, args []string) (names []string) {
	repo, err := s.open(ctx)
	if err != nil || len(args) > 0 {
		return nil
	}
	for r := range audit.Newest(state.In(repo.CommonDir)) { // A completion has no way to complain.
		if r.Ref != "" {
			names = append(names, shortName(r.Ref))
		}
		if len(names) == maxCompletions {
			break
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

type logReport struct {
	Records []logRecord `json:"records"`
	Damaged int         `json:"damaged_lines"`
	// Truncated says that a server may have more records than it sends.
	Truncated bool `json:"truncated,omitempty"`
}

type logRecord struct {
	// Repository is set in a forge's log alone. There it is empty in a record about the instance.
	Repository *string `json:"repository,omitempty"`
	audit.Record
}

func newLogReport(log audit.Log) *logReport {
	report := &logReport{Records: []logRecord{}}
	report.add(log, nil)
	return report
}

func (l *logReport) add(log audit.Log, repository *string) {
	l.Damaged += log.Damaged
	for _, record := range log.Records {
		l.Records = append(l.Records, logRecord{repository, record})
	}
}

func (l *logReport) sort() {
	slices.SortStableFunc(l.Records, func(a, b logRecord) int { return b.Timestamp.Compare(a.Timestamp) })
}

func (l *logReport) Describe(page *action.Page) {
	header := []string{"WHEN", "CHANGE", "REF", "TIP", "PROOF", "WHO", "APPLIED"}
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
	if l.Truncated {
		page.Line(action.Dim.Text("The server sends no more than this. Name a ref to see further back."))
	}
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
	rows := [][]action.Cell{{when, action.Plain.Text(change), ref, idCell(tip), verdict, who, appliedCell(r)}}
	for _, id := range r.Kept {
		if id != r.Old {
			kept := action.Dim.Text(string(proof.Kept))
			rows = append(rows, []action.Cell{when, action.Dim.Text("earlier"), ref, idCell(id), kept, who, appliedCell(r)})
		}
	}
	return rows
}

func appliedCell(r audit.Record) action.Cell {
	switch {
	case r.Ref == "":
		return action.Plain.Text("")
	case r.Applied == nil:
		return action.Dim.Text("unknown")
	case *r.Applied:
		return action.Plain.Text("yes")
	default:
		return action.Bad.Text("no")
	}
}
