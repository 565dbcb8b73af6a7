package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/cli"
	"guard.example/guard/internal/gate"
	"guard.example/guard/internal/pattern"
	"guard.example/guard/internal/prune"
	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

func (s *session) pruneCommand() cli.Command {
	var remote string
	return cli.Command{
		Use:   "prune [PATTERN...]",
		Short: "Delete the branches that the default branch contains",
		Long: `Delete the branches whose work is in the default branch: merged, squashed,
rebased or picked. Each is proven again just before it goes, and guard restore
brings it back. The default branch, protected branches and those in use stay.

A long-lived branch, such as main, develop or release/1.2, stays unless a
PATTERN other than * and ** matches it. On a remote, so does any branch that
marks a commit of the default branch.`,
		Example:      "  guard prune --dry-run\n  guard prune --remote origin 'fix/*'",
		Danger:       cli.Destructive,
		Reversible:   true,
		Args:         cobra.ArbitraryArgs,
		Flags:        func(flags *pflag.FlagSet) { flags.StringVar(&remote, "remote", "", "prune the remote `NAME` instead") },
		Complete:     s.refs(proof.Branch),
		CompleteFlag: map[string]cli.Completer{"remote": s.remotes},
		Plan:         func(ctx context.Context, args []string) (cli.Plan, error) { return s.planPrune(ctx, remote, args) },
	}
}

func (s *session) planPrune(ctx context.Context, remote string, patterns []string) (cli.Plan, error) {
	if err := pattern.Validate(patterns...); err != nil {
		return cli.Plan{}, cli.Usage.Wrap(err)
	}
	g, err := s.gate(ctx, audit.Prune)
	if err != nil {
		return cli.Plan{}, err
	}
	target, where := g.Repo.CommonDir, ""
	if remote != "" {
		if g.Remote, err = destination(ctx, g.Repo, remote); err != nil {
			return cli.Plan{}, err
		}
		target, where = g.Remote.String(), " on "+g.Remote.String()
	}
	pruner := prune.Pruner{Gate: g, Patterns: patterns, Working: func(n int) func() {
		return s.console.Progress("Proving " + branches(n)).Stop
	}}
	planned, err := pruner.Plan(ctx)
	if err != nil {
		return cli.Plan{}, err
	}
	plan := cli.Plan{
		Effect: cli.Delete,
		Target: target,
		Scope:  prunedRefs{verdictEntries(gate.Wording{}, planned.Deleted)},
		Aside:  leftAlone(planned),
		Apply: func(ctx context.Context) (cli.Report, error) {
			done, err := pruner.Apply(ctx, planned)
			return pruneReport{verdictEntries(gate.Wording{}, done.Deleted), leftAlone(done), where}, err
		},
	}
	if len(planned.Deleted) > 0 {
		plan.Question = fmt.Sprintf("Delete %s%s?", branches(len(planned.Deleted)), where)
	}
	return plan, nil
}

func branches(n int) string { return text.Count(n, "branch", "branches") }

type prunedRefs struct {
	Refs []verdictEntry `json:"refs"`
}

func (p prunedRefs) Print(page *cli.Page) {
	printVerdicts(page, p.Refs)
	if len(p.Refs) == 0 {
		page.Line(cli.Plain("No branch to delete."))
	}
}

type skippedRefs struct {
	Skipped   []prune.Skip `json:"skipped"`
	Undecided []prune.Skip `json:"undecided"`
}

func leftAlone(r prune.Result) skippedRefs {
	return skippedRefs{append([]prune.Skip{}, r.Skipped...), append([]prune.Skip{}, r.Undecided...)}
}

func (s skippedRefs) Print(page *cli.Page) {
	for _, skip := range s.Skipped {
		page.Line(cli.Dim(fmt.Sprintf("Skipped %s: %s", skip.Ref.Short(), skip.Reason)))
	}
	for _, skip := range s.Undecided {
		page.Line(cli.Bad(fmt.Sprintf("Could not decide %s: %s", skip.Ref.Short(), skip.Reason)))
	}
}

type pruneReport struct {
	Refs []verdictEntry `json:"refs"`
	skippedRefs
	where string
}

func (p pruneReport) Print(page *cli.Page) {
	for _, e := range p.Refs {
		page.Line(cli.Plain("Deleted"), cli.Good(e.Ref.Short()+p.where), cli.Plain("(was "+e.Old.Short()+")"))
	}
	p.skippedRefs.Print(page)
	if len(p.Refs) == 0 {
		page.Line(cli.Plain("No branch was deleted."))
	}
}
