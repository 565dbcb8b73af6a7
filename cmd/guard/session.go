package main

import (
	"cmp"
	"context"
	"errors"

	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/cli"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/release"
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
}

func (s *session) app() *cli.App {
	return &cli.App{
		Name:     "guard",
		Short:    "Refuse to delete or rewrite a git ref unless no work is lost",
		Long:     "guard refuses a ref deletion or a non-fast-forward update unless git state\nproves that no work is lost. It has no override.",
		Version:  release.Version(),
		Commands: []cli.Command{s.installCommand(), s.uninstallCommand(), s.verifyCommand()},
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

func classify(err error) cli.Code {
	if errors.Is(err, git.ErrBusy) {
		return cli.Busy
	}
	return cli.Failed
}
