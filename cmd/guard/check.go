package main

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"guard.example/guard/internal/cli"
	"guard.example/guard/internal/gate"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/prune"
	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

func (s *session) checkCommand() cli.Command {
	return cli.Command{
		Use:   "check [REF...]",
		Short: "Say whether each ref could be deleted, and why",
		Long: `Give the verdict and the evidence for deleting each REF on its own, and exit 1
if any would be refused. With no REF, list all branches and archives, and exit 0.`,
		Example:  "  guard check\n  guard check fix-login tags/v1.2 --json",
		Danger:   cli.Safe,
		Args:     cobra.ArbitraryArgs,
		Complete: s.refs(proof.Branch, proof.Tag, proof.Archive),
		Look:     s.check,
	}
}

func (s *session) check(ctx context.Context, args []string) (cli.Report, error) {
	repo, err := s.open(ctx)
	if err != nil {
		return nil, err
	}
	g := gate.Gate{Repo: repo}
	side, err := g.OwnSide(ctx, g.OwnPlace())
	if err != nil {
		return nil, err
	}
	refs := slices.DeleteFunc(slices.Clone(side.Refs), func(ref proof.Ref) bool {
		return ref.Target != "" || ref.Name.Kind() != proof.Branch && ref.Name.Kind() != proof.Archive
	})
	if len(args) > 0 {
		if refs, err = namedRefs(ctx, repo, args); err != nil {
			return nil, err
		}
	}
	progress := s.console.Progress("Checking " + text.Count(len(refs), "ref", "refs"))
	d, err := g.Check(ctx, side, refs)
	progress.Stop()
	if err = cmp.Or(err, context.Cause(ctx)); err != nil {
		return nil, err
	}
	report := checkReport{Refs: verdictEntries(d.Wording(), d.Verdicts), Undecided: prune.Undecided(d)}
	if len(args) > 0 && !d.Allowed() {
		return report, g.Refusal(ctx, d)
	}
	return report, nil
}

// namedRefs finds the refs that people mean. A symbolic ref means the one that it leads to.
func namedRefs(ctx context.Context, repo *git.Repo, names []string) ([]proof.Ref, error) {
	all, err := repo.Refs(ctx)
	if err != nil {
		return nil, err
	}
	byName := git.ByName(all)
	if slices.Contains(names, string(git.Head)) {
		branch, err := repo.SymbolicRef(ctx, git.Head)
		if err != nil {
			return nil, err
		}
		byName[git.Head] = byName[branch]
	}
	var refs []proof.Ref
	for _, name := range names {
		spellings := git.Spellings(unescaped(name))
		i := slices.IndexFunc(spellings, func(spelling proof.RefName) bool { return byName[spelling].ID != "" })
		if i < 0 {
			return nil, cli.Usage.Fail("there is no ref " + text.Escape(name))
		}
		ref := byName[spellings[i]]
		refs = append(refs, proof.Ref{Name: cmp.Or(ref.Target, ref.Name), ID: ref.ID})
	}
	return refs, nil
}

type checkReport struct {
	Refs []verdictEntry `json:"refs"`
	// Undecided repeats those of the refs that could not be decided.
	Undecided []prune.Skip `json:"undecided"`
}

func (c checkReport) Print(page *cli.Page) { printVerdicts(page, c.Refs) }
