package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/cli"
	"guard.example/guard/internal/gate"
	"guard.example/guard/internal/keep"
	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

func (s *session) restoreCommand() cli.Command {
	var as string
	return cli.Command{
		Use:   "restore ID|REF",
		Short: "Bring back a branch or tag that guard let go",
		Long: `Recreate a branch or tag from a kept tip or an archive: the newest tip that REF
had here, or else on a remote, or the tip with the given ID. Other tips of that
ref are named if they hold more. Tips are kept for 30 days, and no existing ref
is ever overwritten.`,
		Example:    "  guard restore fix-login\n  guard restore 9f2c1ab --as fix-login-before-rebase",
		Danger:     cli.Mutating,
		Reversible: true,
		Args:       cobra.ExactArgs(1),
		Flags:      func(flags *pflag.FlagSet) { flags.StringVar(&as, "as", "", "restore under this `NAME`") },
		Complete:   s.restorableRefs,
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
	r, err := keep.PlanRestore(ctx, repo, unescaped(refOrID), unescaped(as))
	if err != nil {
		return cli.Plan{}, err
	}
	refs := []restoredRef{{Ref: r.Update.Ref, sourceEntry: newSourceEntry(r.From), Others: []otherTip{}}}
	for _, other := range r.Others {
		refs[0].Others = append(refs[0].Others, otherTip{newSourceEntry(other.Source), other.Commits})
	}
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

// restorableRefs completes the name of a ref that has a kept tip or an archive.
func (s *session) restorableRefs(ctx context.Context, args []string) []string {
	repo, err := s.open(ctx)
	if err != nil || len(args) > 0 {
		return nil
	}
	kept, _ := keep.Names(ctx, repo) // A completion has no way to complain.
	names := s.refs(proof.Archive)(ctx, nil)
	for _, name := range kept {
		names = append(names, shortName(name))
	}
	return names
}

type restoreReport struct {
	Refs []restoredRef `json:"refs"`
	verb string
}

type restoredRef struct {
	Ref proof.RefName `json:"ref"`
	sourceEntry
	Others []otherTip `json:"others"`
}

type otherTip struct {
	sourceEntry
	Commits int `json:"commits"`
}

// sourceEntry says where a tip comes from.
type sourceEntry struct {
	Tip     proof.ID      `json:"tip"`
	From    proof.RefName `json:"from"`
	Remote  string        `json:"remote,omitempty"`
	Earlier bool          `json:"earlier,omitempty"`
	Archive proof.RefName `json:"archive,omitempty"`
	KeptAt  time.Time     `json:"kept_at,omitzero"`
}

func newSourceEntry(s keep.Source) sourceEntry {
	e := sourceEntry{Tip: s.ID, From: s.Ref, Remote: s.Remote, Earlier: s.Earlier, Archive: s.Archive}
	if s.Archive == "" {
		e.KeptAt = s.Time
	}
	return e
}

func (e sourceEntry) origin() string {
	kept := "kept " + e.KeptAt.Local().Format("Jan 02 15:04")
	switch {
	case e.Archive != "":
		return "the archive " + string(e.Archive)
	case e.From == "":
		return "a tip " + kept
	case e.Remote != "":
		return fmt.Sprintf("the tip of %s on %s, %s", shortName(e.From), e.Remote, kept)
	case e.Earlier:
		return fmt.Sprintf("an earlier tip of %s, %s", shortName(e.From), kept)
	default:
		return fmt.Sprintf("the tip of %s in this repository, %s", shortName(e.From), kept)
	}
}

func (r restoreReport) Print(page *cli.Page) {
	for _, ref := range r.Refs {
		page.Line(cli.Plain(r.verb), cli.Good(string(ref.Ref)), cli.Plain("at"), idCell(ref.Tip))
		page.Line(cli.Plain("It is " + ref.origin() + "."))
		if len(ref.Others) > 0 {
			page.Line(cli.Plain("Other tips hold commits that it lacks. guard restore ID --as NAME brings one back:"))
		}
		for _, other := range ref.Others {
			page.Line(cli.Plain(" "), idCell(other.Tip), cli.Plain(text.Count(other.Commits, "commit", "commits")+" in "+other.origin()))
		}
	}
}
