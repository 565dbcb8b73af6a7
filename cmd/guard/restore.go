package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/cli"
	"guard.example/guard/internal/gate"
	"guard.example/guard/internal/keep"
	"guard.example/guard/proof"
)

func (s *session) restoreCommand() cli.Command {
	var as string
	return cli.Command{
		Use:   "restore ID|REF",
		Short: "Bring back a branch or tag that guard let go",
		Long: `Recreate a branch or tag from a kept tip: the one that REF lost last, or the one
with the given ID. guard log lists them. Tips are kept for 30 days, and no
existing ref is ever overwritten.`,
		Example:    "  guard restore fix-login\n  guard restore 9f2c1ab --as fix-login-before-rebase",
		Danger:     cli.Mutating,
		Reversible: true,
		Args:       cobra.ExactArgs(1),
		Flags:      func(flags *pflag.FlagSet) { flags.StringVar(&as, "as", "", "restore under this `NAME`") },
		Complete:   s.loggedRefs,
		Plan:       func(ctx context.Context, args []string) (cli.Plan, error) { return s.planRestore(ctx, args[0], as) },
	}
}

func (s *session) planRestore(ctx context.Context, refOrID, as string) (cli.Plan, error) {
	announce, err := s.enterForge(ctx)
	if err != nil {
		return cli.Plan{}, err
	}
	repo, err := s.open(ctx)
	if err != nil {
		return cli.Plan{}, err
	}
	r, err := keep.PlanRestore(ctx, repo, refOrID, as)
	if err != nil {
		return cli.Plan{}, err
	}
	refs := []restoredRef{{Ref: r.Update.Ref, Tip: r.Update.New, From: r.From.Ref}}
	return cli.Plan{
		Effect: cli.Create,
		Target: repo.CommonDir,
		Scope:  restoreReport{Refs: refs, verb: "Would restore"},
		Apply: func(ctx context.Context) (cli.Report, error) {
			if err := r.Apply(ctx); err != nil {
				return nil, err
			}
			unlogged := gate.Gate{Repo: repo, Surface: audit.Restore, Operator: s.operator()}.RecordFree(ctx, r.Update)
			return restoreReport{Refs: refs, verb: "Restored"}, errors.Join(unlogged, announce(ctx, r.Update))
		},
	}, nil
}

type restoreReport struct {
	Refs []restoredRef `json:"refs"`
	verb string
}

type restoredRef struct {
	Ref  proof.RefName `json:"ref"`
	Tip  proof.ID      `json:"tip"`
	From proof.RefName `json:"from"`
}

func (r restoreReport) Print(page *cli.Page) {
	for _, ref := range r.Refs {
		page.Line(cli.Plain(r.verb), cli.Good(string(ref.Ref)), cli.Plain("at"), idCell(ref.Tip))
	}
}
