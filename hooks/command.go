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

// flags returns the flags of the command line without their values, with clusters of short ones taken apart.
func (c pushCommand) flags() []string {
	var flags []string
	for args := c.caller.Args; len(args) > 0; args = args[1:] {
		flag, _, hasValue := strings.Cut(args[0], "=")
		switch {
		case strings.HasPrefix(flag, "--"):
			flags = append(flags, flag)
		case strings.HasPrefix(flag, "-"):
			// -o takes the rest of its cluster as its value, if there is any.
			letters, value, isOption := strings.Cut(args[0][1:], "o")
			for _, letter := range letters {
				flags = append(flags, "-"+string(letter))
			}
			flag, hasValue = "--push-option", !isOption || value != ""
		}
		if !hasValue && slices.Contains(takeValue, flag) && len(args) > 1 {
			args = args[1:]
		}
	}
	return flags
}

var (
	takeValue = []string{"--push-option", "--recurse-submodules", "--receive-pack", "--exec"}
	// harmless flags neither force a push nor turn a dry run off.
	harmless = slices.Concat(takeValue, []string{
		"-q", "--quiet", "-v", "--verbose", "-u", "--set-upstream", "--porcelain", "--progress", "--no-progress", "--all", "--branches",
		"--tags", "--follow-tags", "--no-follow-tags", "--atomic", "-d", "--delete", "--prune", "-n", "--dry-run", "--signed",
		"--thin", "--no-thin", "-4", "-6",
	})
)

// onlyHas reports whether this is a git push whose every flag is harmless or one of those given.
func (c pushCommand) onlyHas(others ...string) bool {
	return c.caller.Command == "push" && !slices.ContainsFunc(c.flags(), func(flag string) bool {
		return !slices.Contains(harmless, flag) && !slices.Contains(others, flag)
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
	asked := slices.Contains(c.flags(), "-n") || slices.Contains(c.flags(), "--dry-run")
	return asked && c.onlyHas("-f", "--force", "--force-with-lease", "--force-if-includes", "--mirror")
}

// namesLease reports whether the push says its lease itself, as guard push does.
func (c pushCommand) namesLease() bool {
	return slices.ContainsFunc(c.caller.Args, func(arg string) bool { return strings.Contains(arg, lease.OptionPrefix) })
}
