// Command guard refuses a ref deletion or a non-fast-forward update unless git state proves that no work is lost.
package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"

	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/cli"
	"guard.example/guard/internal/gate"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/keep"
	"guard.example/guard/internal/release"
	"guard.example/guard/proof"
)

// session is what main has read from the process, for the commands to share.
type session struct {
	git     git.Git
	console *cli.Console
	// invokedAs is the first word of the command line, and executable the binary with its links resolved.
	invokedAs, executable string
	// config is that of the repository last opened.
	config git.Config
	// admin is who started guard, once it has become a forge's user.
	admin audit.Operator
	// scratch holds the objects that a dry run has fetched.
	scratch string
}

func (s *session) app() *cli.App {
	return &cli.App{
		Name:    "guard",
		Short:   "Refuse to delete or rewrite a git ref unless no work is lost",
		Long:    "guard refuses a ref deletion or a non-fast-forward update unless git state\nproves that no work is lost. It has no override.",
		Version: release.Version(),
		Commands: []cli.Command{
			s.installCommand(), s.uninstallCommand(), s.verifyCommand(),
			s.checkCommand(), s.pruneCommand(), s.pushCommand(), s.logCommand(), s.restoreCommand(),
		},
		Console:  s.console,
		Operator: func() string { return string(s.operator()) },
		Classify: classify,
	}
}

// open finds the repository of the working directory.
func (s *session) open(ctx context.Context) (*git.Repo, error) {
	repo, err := git.Open(ctx, s.git)
	if err == nil {
		s.config = repo.Config
	}
	return repo, err
}

func (s *session) operator() audit.Operator {
	return cmp.Or(s.admin, audit.Developer(s.git.Env, s.config))
}

// remotes completes the name of a remote.
func (s *session) remotes(ctx context.Context, _ []string) []string {
	config, _ := s.git.ReadConfig(ctx) // A completion has no way to complain.
	return config.Remotes()
}

// gate opens the repository for an operation of one of guard's own commands.
func (s *session) gate(ctx context.Context, surface audit.Surface) (gate.Gate, error) {
	repo, err := s.open(ctx)
	if err != nil {
		return gate.Gate{}, err
	}
	g := gate.Gate{Repo: repo, Surface: surface, Operator: s.operator(), Operation: gate.NewOperation(), DryRun: cli.IsDryRun(ctx)}
	repo.Git = repo.With(g.Operation.Variable())
	if g.DryRun {
		if s.scratch, err = os.MkdirTemp("", "guard-dry-run"); err != nil {
			return gate.Gate{}, err
		}
		repo.Git = repo.WritingObjectsTo(s.scratch)
	}
	return g, nil
}

func (s *session) close() { _ = os.RemoveAll(s.scratch) } // It is a temporary folder, or none.

// destination returns the one place to which a remote pushes.
func destination(ctx context.Context, repo *git.Repo, name string) (git.Remote, error) {
	remotes, err := repo.Destinations(ctx, name)
	if err != nil {
		return git.Remote{}, err
	}
	if len(remotes) != 1 {
		return git.Remote{}, cli.Usage.Fail(name + " pushes to several URLs; name one of them instead")
	}
	return remotes[0], nil
}

// refs completes the short names of the refs of some kinds.
func (s *session) refs(kinds ...proof.Kind) cli.Completer {
	return func(ctx context.Context, _ []string) []string {
		var prefixes, names []string
		for _, kind := range kinds {
			prefixes = append(prefixes, string(kind))
		}
		refs, _ := s.git.Refs(ctx, prefixes...) // A completion has no way to complain.
		for _, ref := range refs {
			names = append(names, shortName(ref.Name))
		}
		return names
	}
}

// shortName is the name by which people know a ref, and by which the commands find it again.
func shortName(name proof.RefName) string {
	if name.Kind() == proof.Branch {
		return name.Short()
	}
	return strings.TrimPrefix(string(name), "refs/")
}

// idCell shows an id, abbreviated on a terminal.
func idCell(id proof.ID) cli.Cell { return cli.Plain(id.Short()).Abbreviates(string(id)) }

func classify(err error) cli.Code {
	refusal, isRefusal := errors.AsType[*gate.Refusal](err)
	switch {
	case errors.Is(err, git.ErrBusy):
		return cli.Busy
	case isRefusal && refusal.Cause == nil, errors.Is(err, keep.ErrExists):
		return cli.Refused
	case errors.Is(err, keep.ErrUnknown):
		return cli.Usage
	default:
		return cli.Failed
	}
}
