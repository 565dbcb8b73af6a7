package main

import (
	"errors"
	"slices"

	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/cli"
	"guard.example/guard/internal/forge"
	"guard.example/guard/internal/state"
)

// forgeLog merges the logs of all repositories. One that cannot be read is an error, and does not hide the rest.
func (s *session) forgeLog(appINI string, wanted func(audit.Record) bool) (cli.Report, error) {
	instance, err := s.openForge(appINI)
	if err != nil {
		return nil, err
	}
	repositories, err := instance.Repositories()
	if err != nil {
		return nil, err
	}
	report := forgeLogReport{Records: []forgeRecord{}}
	// The instance's own log, of installs and uninstalls, is in its git home.
	for _, r := range append(repositories, forge.Repository{Dir: instance.Home}) {
		log, unreadable := audit.Read(state.In(r.Dir), wanted)
		err = errors.Join(err, unreadable)
		report.Damaged += log.Damaged
		for _, record := range log.Records {
			report.Records = append(report.Records, forgeRecord{Repository: r.Name, Record: record})
		}
	}
	slices.SortStableFunc(report.Records, func(a, b forgeRecord) int { return b.Timestamp.Compare(a.Timestamp) })
	return report, err
}

type forgeLogReport struct {
	Records []forgeRecord `json:"records"`
	Damaged int           `json:"damaged_lines"`
}

type forgeRecord struct {
	// Repository is empty in a record about the instance.
	Repository string `json:"repository"`
	audit.Record
}

func (l forgeLogReport) Print(page *cli.Page) {
	var rows [][]cli.Cell
	for _, r := range l.Records {
		for _, row := range logRows(r.Record) {
			rows = append(rows, slices.Insert(row, 1, cli.Plain(r.Repository)))
		}
	}
	page.Table(slices.Insert(slices.Clone(logHeader), 1, "REPOSITORY"), rows)
	logReport{Damaged: l.Damaged}.Print(page)
}
