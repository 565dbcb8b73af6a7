package command

import (
	"context"
	"fmt"
	"slices"

	"guard.example/guard/internal/action"
	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/prune"
	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

// This file holds what prune, drop and archives share.

// subject puts into words what a command acts on.
type subject struct {
	// target is the repository or the remote, and where says " on REMOTE" for the latter.
	target, where    string
	singular, plural string
}

func (s subject) count(n int) string { return text.Count(n, s.singular, s.plural) }

// pruner returns one for the branches or the archives: of a remote or, without one, of the repository.
func (s *session) pruner(ctx context.Context, surface audit.Surface, remote string, kind proof.Kind) (*prune.Pruner, subject, error) {
	g, err := s.gate(ctx, surface)
	if err != nil {
		return nil, subject{}, err
	}
	at := subject{target: g.Repo.CommonDir, singular: "branch", plural: "branches"}
	if kind == proof.Archive {
		at.singular, at.plural = "archive", "archives"
	}
	if remote != "" {
		g.Remote, err = destination(ctx, g.Repo, remote)
		at.target, at.where = g.Remote.String(), " on "+g.Remote.String()
	}
	return &prune.Pruner{Gate: g, Kind: kind, Progress: progress{s, at, map[string]bool{}}}, at, err
}

// progress shows a pruner's work on the call's face.
type progress struct {
	*session
	at        subject
	announced map[string]bool
}

func (p progress) Proving(refs int) (done func()) { return p.during("Proving " + p.at.count(refs)) }

func (p progress) Connecting(label string) {
	if !p.announced[label] {
		p.announced[label] = true
		p.call.Face.Announce(label)
	}
}

func (p progress) Attended() bool { return p.call.Face.CanAsk() }

func deletedLine(e verdictEntry, at subject) []action.Cell {
	was := "(was " + e.Old.Short() + ")"
	return []action.Cell{action.Plain.Text("Deleted"), action.Good.Text(shortName(e.Ref) + at.where), action.Plain.Text(was)}
}

type skippedRefs struct {
	Skipped   []prune.Skip `json:"skipped"`
	Undecided []prune.Skip `json:"undecided"`
	// Unreachable is nil for a command that asks no remote.
	Unreachable []prune.Unreachable `json:"unreachable,omitzero"`
	Notes       notes               `json:"notes,omitempty"`
	// told are the remotes that a prompt has named already.
	told []prune.Unreachable
}

func leftAlone(r prune.Result) skippedRefs {
	return skippedRefs{
		Skipped: append([]prune.Skip{}, r.Skipped...), Undecided: append([]prune.Skip{}, r.Undecided...),
		Unreachable: r.Unreachable, Notes: r.Notes,
	}
}

// stillAlone is leftAlone for a plan that has been applied.
func (s *session) stillAlone(planned, done prune.Result) skippedRefs {
	left := leftAlone(done)
	if s.call.Prompted {
		left.told = planned.Unreachable
	}
	return left
}

func (s skippedRefs) Describe(page *action.Page) {
	for _, skip := range s.Skipped {
		page.Line(action.Dim.Text("Skipped " + skipWords(skip)))
	}
	for _, skip := range s.Undecided {
		page.Line(action.Bad.Text("Could not decide " + skipWords(skip)))
	}
	s.Notes.Describe(page)
	for _, remote := range s.Unreachable {
		if !slices.Contains(s.told, remote) {
			page.Line(action.Bad.Text(fmt.Sprintf("Could not ask %s: %s", remote.Remote, remote.Reason)))
		}
	}
}

func skipWords(skip prune.Skip) string {
	words := shortName(skip.Ref) + ": " + skip.Reason
	if skip.Archive != "" {
		words += "; it had been archived as " + string(skip.Archive)
	}
	return words
}
