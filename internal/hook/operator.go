package hook

import (
	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/forge"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/identity"
	"guard.example/guard/internal/shim"
)

const receivePack = "receive-pack"

// commandsAbove counts the gits that the hook runs under, by their commands.
func (c Call) commandsAbove() map[string]int {
	above := map[string]int{}
	login, _ := identity.Login(c.Git.Env)
	namesPusher := c.onServer() && (login != "" || identity.OnForge(c.Git.Env).StartedPush())
	for outer := range c.Git.Callers(c.Parent) {
		above[outer.Command]++
		// The shells and terminals further up take as long to read as a git takes to run. But another push's hook may
		// have cleared git's variables, and left the name of its pusher.
		if (!namesPusher || outer.Command == receivePack) && outer.Outermost() {
			break
		}
	}
	return above
}

// operator names whoever the hook runs for. A variable names somebody only for the command that it was set for:
// whatever that command starts inherits it.
func (c Call) operator(repo *git.Repo, caller git.Caller, above map[string]int) audit.Operator {
	pushed := c.Hook == shim.PreReceive || caller.Command == receivePack
	switch env := c.Git.Env; {
	case above[receivePack] > 1, above[receivePack] > 0 && !pushed && c.onServer():
		return "" // This is the doing of another push's hook.
	case c.onServer() && forge.Serves(repo.CommonDir):
		if !pushed {
			return "" // The forge does not say who asked.
		}
		return audit.ForgePusher(env)
	case pushed && (c.onServer() || above["push"] == 0):
		return audit.Pusher(env)
	case c.onServer():
		return audit.Account()
	case above["filter-branch"] > 0:
		return audit.Developer(nil, repo.Config) // It exports the committer of the commit that it rewrote last.
	default:
		return audit.Developer(env, repo.Config)
	}
}
