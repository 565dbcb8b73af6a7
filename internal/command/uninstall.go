package command

import (
	"guard.example/guard/install"
	"guard.example/guard/internal/action"
)

func (p Process) uninstall() action.Command {
	return action.Command{
		Name: "uninstall", Synopsis: "[" + targetUsage + "]",
		Short:   "Put hooks and config back as they were before guard install",
		Long:    "Put hooks and config back as they were before guard install.\nKept tips and the log stay.",
		Example: "  guard uninstall --dry-run\n  guard uninstall --server /srv/git",
		Danger:  action.Destructive, Reversible: true, TerminalOnly: true,
		New: func(c *action.Call) action.Request {
			return &hooksRequest{
				targetRequest: targetRequest{session: p.session(c)}, plan: install.Target.Uninstall,
				effect:   action.Effect{Would: "would_uninstall", Did: "uninstalled"},
				question: "Remove guard from", done: "Removed guard from", idle: "guard has nothing to remove from",
			}
		},
	}
}
