package main

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"guard.example/guard/install"
	"guard.example/guard/internal/cli"
)

// targetUsage is how install, uninstall and verify are told what to act on.
const targetUsage = "--global [DIR] | --server PATH | --forge APP_INI"

// targetFlags are the flags that choose a target. With none of them, it is the clone of the working directory.
type targetFlags struct {
	flags  *pflag.FlagSet
	global bool
	server string
	forge  string
}

// targetNames are the flags of which only one may be given.
var targetNames = [...]string{"global", "server", "forge", "remote"}

func (t *targetFlags) declare(flags *pflag.FlagSet) {
	t.flags = flags
	flags.BoolVar(&t.global, "global", false, "all your clones, or those under the DIR that follows; needs git 2.54")
	flags.StringVar(&t.server, "server", "", "the bare repository at `PATH`, or all those under it")
	declareForge(flags, &t.forge)
}

// check is the commands' check of their arguments. DIR is one, because a flag's optional value cannot follow a space.
func (t *targetFlags) check(_ *cobra.Command, args []string) error {
	var given []string
	for _, name := range targetNames {
		if !t.flags.Changed(name) {
			continue
		}
		// A script's variable that was never set must not mean the working directory, or every clone.
		if t.flags.Lookup(name).Value.String() == "" {
			return errors.New("--" + name + " is empty")
		}
		given = append(given, "--"+name)
	}
	switch {
	case len(given) > 1:
		return errors.New(strings.Join(given, " and ") + " do not go together")
	case len(args) > 1 || len(args) == 1 && !t.global:
		return errors.New("unexpected argument " + args[len(args)-1])
	case len(args) == 1 && args[0] == "":
		return errors.New("the folder after --global is empty")
	}
	return nil
}

// targeted is a command's work on its target, which shows progress while it is slow.
type targeted struct {
	install.Target
	console  *cli.Console
	progress *cli.Progress
}

// during starts a progress line, and returns the function that ends it.
func (t *targeted) during(label string) (stop func()) {
	t.progress = t.console.Progress(label)
	return t.progress.Stop
}

func (s *session) target(ctx context.Context, flags *targetFlags, args []string) (*targeted, error) {
	t := &targeted{console: s.console}
	host := install.Host{
		Git: s.git, InvokedAs: s.invokedAs, Executable: s.executable,
		Progress: func(done, total int) { t.progress.Count(done, total) },
	}
	switch {
	case flags.global:
		t.Target = install.Global{Host: host, Under: strings.Join(args, "")}
	case flags.server != "":
		t.Target = install.Server{Host: host, Path: flags.server}
	case flags.forge != "":
		instance, err := s.openForge(flags.forge)
		if err != nil {
			return nil, err
		}
		t.Target = install.Forge{Host: host, Instance: instance}
	default:
		repo, err := s.open(ctx)
		if err != nil {
			return nil, err
		}
		t.Target = install.Clone{Host: host, Repo: repo}
	}
	return t, nil
}
