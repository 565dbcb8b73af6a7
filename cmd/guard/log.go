package main

import (
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/cli"
	"guard.example/guard/internal/gate"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/state"
	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

func (s *session) logCommand() cli.Command {
	var appINI string
	return cli.Command{
		Use:   "log [REF] [--forge APP_INI]",
		Short: "Show what guard allowed and refused, newest first",
		Long: `Show each verdict on a destructive change, and each command that changed
something, newest first. guard restore takes any tip that is listed as allowed.`,
		Example:  "  guard log\n  guard log fix-login --json",
		Danger:   cli.Safe,
		Args:     cobra.MaximumNArgs(1),
		Flags:    func(flags *pflag.FlagSet) { declareForge(flags, &appINI) },
		Complete: s.loggedRefs,
		Look: func(ctx context.Context, args []string) (cli.Report, error) {
			if appINI != "" {
				return s.forgeLog(appINI, about(args))
			}
			log, err := s.readLog(ctx, about(args))
			if err != nil {
				return nil, err
			}
			return logReport{Records: append([]audit.Record{}, log.Records...), Damaged: log.Damaged}, nil
		},
	}
}

// about accepts the records of the ref in args, or all records if there is none.
func about(args []string) func(audit.Record) bool {
	if len(args) == 0 {
		return func(audit.Record) bool { return true }
	}
	names := git.Spellings(unescaped(args[0]))
	return func(r audit.Record) bool { return slices.Contains(names, r.Ref) }
}

// unescaped lets a name that is not UTF-8 be typed as guard prints it.
func unescaped(typed string) string {
	var name proof.RefName
	_ = name.UnmarshalText([]byte(typed)) // It takes any text.
	return string(name)
}

func (s *session) readLog(ctx context.Context, wanted func(audit.Record) bool) (audit.Log, error) {
	repo, err := s.open(ctx)
	if err != nil {
		return audit.Log{}, err
	}
	return audit.Read(state.In(repo.CommonDir), wanted)
}

// loggedRefs completes the name of a ref that is in the log, and may be gone.
func (s *session) loggedRefs(ctx context.Context, args []string) []string {
	log, _ := s.readLog(ctx, func(r audit.Record) bool { return len(args) == 0 && r.Ref != "" }) // A completion has no way to complain.
	var names []string
	for _, r := range log.Records {
		names = append(names, shortName(r.Ref))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

type logReport struct {
	Records []audit.Record `json:"records"`
	Damaged int            `json:"damaged_lines"`
}

var logHeader = []string{"WHEN", "CHANGE", "REF", "TIP", "PROOF", "WHO"}

func (l logReport) Print(page *cli.Page) {
	var rows [][]cli.Cell
	for _, r := range l.Records {
		rows = append(rows, logRows(r)...)
	}
	page.Table(logHeader, rows)
	if l.Damaged > 0 {
		page.Line(cli.Dim(text.Count(l.Damaged, "damaged line was", "damaged lines were") + " passed over."))
	}
}

// logRows returns a row for a record, and one for each earlier tip that was kept with it.
func logRows(r audit.Record) [][]cli.Cell {
	when := cli.Plain(r.Timestamp.Local().Format("Jan 02 15:04")).Abbreviates(r.Timestamp.Format(time.RFC3339))
	name := shortName(r.Ref)
	if r.Remote != "" {
		name = r.Remote + " " + name
	}
	ref, who := cli.Plain(name), cli.Plain(r.Operator.Short()).Abbreviates(string(r.Operator))
	change, tip, verdict := string(r.Surface), r.New, cli.Plain("")
	if r.Ref != "" && (r.Proof == nil || *r.Proof != proof.Free) {
		change, tip, verdict = gate.Verb(proof.Update{Ref: r.Ref, Old: r.Old, New: r.New}), r.Old, proofCell(r.Proof)
	}
	rows := [][]cli.Cell{{when, cli.Plain(change), ref, idCell(tip), verdict, who}}
	for _, id := range r.Kept {
		if id != r.Old {
			rows = append(rows, []cli.Cell{when, cli.Dim("earlier"), ref, idCell(id), cli.Dim(string(proof.Kept)), who})
		}
	}
	return rows
}
