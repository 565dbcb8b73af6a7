package main

import (
	"context"

	"guard.example/guard/install"
	"guard.example/guard/internal/cli"
)

func (s *session) uninstallCommand() cli.Command {
	var flags targetFlags
	return cli.Command{
		Use:     "uninstall [" + targetUsage + "]",
		Short:   "Put hooks and config back as they were before guard install",
		Long:    "Put hooks and config back as they were before guard install.\nKept tips and the log stay.",
		Example: "  guard uninstall --dry-run\n  guard uninstall --server /srv/git",
		Danger:  cli.Destructive, Reversible: true,
		Args: flags.check, Flags: flags.declare,
		Plan: func(ctx context.Context, args []string) (cli.Plan, error) {
			return s.planHooks(ctx, &flags, args, hookWork{
				plan: install.Target.Uninstall, effect: cli.Uninstall,
				question: "Remove guard from", done: "Removed guard from", idle: "guard has nothing to remove from",
			})
		},
	}
}
