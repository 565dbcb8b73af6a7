package command

import (
	"context"
	"errors"
	"slices"
	"strings"

	"guard.example/guard/install"
	"guard.example/guard/internal/action"
	"guard.example/guard/internal/harness"
)

// targetUsage is how install, uninstall and verify are told what to act on.
const targetUsage = "--global [DIR] | --server PATH | --forge APP_INI | --agent NAME"

var harnessNames = strings.Join(harness.Names(), ", ")

// targetRequest chooses a target. With none of its flags, that is the clone of the working directory.
type targetRequest struct {
	*session
	global               bool
	server, forge, agent string
	// dirs holds the DIR of --global. It is an argument, because a flag's optional value cannot follow a space.
	dirs []string
}

func (r *targetRequest) Params() []action.Param {
	return []action.Param{
		{Name: "dir", Positional: true, Strings: &r.dirs},
		{
			Name: "global", ChoosesTarget: true, Bool: &r.global,
			Help: "all your clones, or those under the DIR that follows; needs git 2.54",
		},
		{
			Name: "server", ChoosesTarget: true, TerminalOnly: true, String: &r.server,
			Help: "the bare repository at `PATH`, or all those under it",
		},
		{Name: "forge", ChoosesTarget: true, TerminalOnly: true, String: &r.forge, Help: forgeHelp},
		{
			Name: "agent", ChoosesTarget: true, String: &r.agent, Help: "your settings of the coding agent `NAME`: " + harnessNames,
			Complete: func(context.Context, []string) []string { return harness.Names() },
		},
	}
}

func (r *targetRequest) Validate() error {
	switch n := len(r.dirs); {
	case n > 1 || n == 1 && !r.global:
		return errors.New("unexpected argument " + r.dirs[n-1])
	case r.agent != "" && !slices.Contains(harness.Names(), r.agent):
		return errors.New("unknown agent " + r.agent + "; guard knows " + harnessNames)
	}
	return nil
}

func (r *targetRequest) target(ctx context.Context) (install.Target, error) {
	host := install.Host{Git: r.Git, InvokedAs: r.InvokedAs, Executable: r.Executable}
	host.Progress = func(done, total int) { r.count(done, total) }
	switch {
	case r.global:
		return install.Global{Host: host, Under: strings.Join(r.dirs, "")}, nil
	case r.agent != "":
		return install.Agent{Host: host, Name: r.agent}, nil
	case r.server != "":
		return install.Server{Host: host, Path: r.server}, nil
	case r.forge != "":
		instance, err := r.openForge(r.forge)
		return install.Forge{Host: host, Instance: instance}, err
	default:
		repo, err := r.open(ctx)
		return install.Clone{Host: host, Repo: repo}, err
	}
}
