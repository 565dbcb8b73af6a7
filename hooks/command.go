package hooks

import (
	"slices"
	"strings"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/lease"
)

// pushCommand is what can be seen of the git push that runs the hook. Its input shows none of the flags.
// Where the command line cannot be seen or is not understood, each answer is the one that makes guard judge more.
type pushCommand struct {
	caller git.Caller
	remote git.Remote
	config git.Config
}

func (c pushCommand) mirrors() bool {
	return c.config.Bool("remote."+c.remote.Name+".mirror") || c.caller.Command == "push" && c.caller.MayHave("mirror", "")
}

// harmless are flags that take no value and that neither force nor turn off another flag.
var harmless = []string{
	"-q", "--quiet", "-v", "--verbose", "-u", "--set-upstream", "--porcelain", "--progress", "--all", "--branches", "--tags",
	"--follow-tags", "--atomic", "-d", "--delete", "--prune", "-n", "--dry-run",
}

// onlyHas reports whether this is a git push whose every flag is harmless or one of those given.
func (c pushCommand) onlyHas(flags ...string) bool {
	return c.caller.Command == "push" && !slices.ContainsFunc(c.caller.Args, func(arg string) bool {
		flag, _, _ := strings.Cut(arg, "=")
		return strings.HasPrefix(arg, "-") && !slices.Contains(harmless, flag) && !slices.Contains(flags, flag)
	})
}

// unforced reports whether git itself is sure to reject every update that is no fast-forward.
func (c pushCommand) unforced() bool {
	// A remote that is not in the config may have refspecs in a file under remotes/.
	known := c.remote.Name == c.remote.URL || slices.Contains(c.config.Remotes(), c.remote.Name)
	refspecs := slices.Concat(c.caller.Args, c.config.Values("remote."+c.remote.Name+".push"))
	forces := slices.ContainsFunc(refspecs, func(refspec string) bool { return strings.HasPrefix(refspec, "+") })
	return known && c.onlyHas() && !forces && !c.mirrors()
}

func (c pushCommand) dryRun() bool {
	asked := slices.Contains(c.caller.Args, "-n") || slices.Contains(c.caller.Args, "--dry-run")
	return asked && c.onlyHas("-f", "--force", "--force-with-lease", "--force-if-includes", "--mirror")
}

// namesLease reports whether the push says its lease itself, as guard push does.
func (c pushCommand) namesLease() bool {
	return slices.ContainsFunc(c.caller.Args, func(arg string) bool { return strings.Contains(arg, lease.OptionPrefix) })
}
