package hooks

import (
	"slices"
	"strings"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/hook"
	"guard.example/guard/internal/lease"
	"guard.example/guard/proof"
)

// pushCommand is what can be seen of the git push that runs the hook. Its input shows none of the flags.
// Where the command line cannot be seen or is not understood, each answer is the one that makes guard judge more.
type pushCommand struct {
	caller git.Caller
	remote git.Remote
	config git.Config
}

// mirrors reports whether the push deletes whatever the clone lacks.
func (c pushCommand) mirrors(call hook.Call, sources map[proof.RefName]string) bool {
	if c.config.Bool("remote." + c.remote.Name + ".mirror") {
		return true
	}
	// Only a push runs this hook, however it was spelt. But a hook manager that is itself a git command may stand between.
	for caller := range call.Git.Callers(call.Parent) {
		if mirrors := caller.MayHave("mirror", ""); mirrors || caller.Command == "push" {
			return mirrors
		}
	}
	// Where the process list is hidden, one sign is left: hardly any other push sends tracking refs under their own names.
	for ref, source := range sources {
		if ref.Kind() == proof.Tracking && source == string(ref) {
			return c.caller.ID == ""
		}
	}
	return false
}

// flag is an option of the command line, by its whole name.
type flag struct {
	name, value string
}

// flags returns the options of the command line, with clusters of short ones taken apart. It has none unless this is a git push.
func (c pushCommand) flags() []flag {
	if c.caller.Command != "push" {
		return nil
	}
	var flags []flag
	for args := c.caller.Args; len(args) > 0 && args[0] != "--" && args[0] != "--end-of-options"; args = args[1:] {
		name, value, hasValue := strings.Cut(args[0], "=")
		switch {
		case strings.HasPrefix(name, "--"):
			name = unabbreviated(name)
		case strings.HasPrefix(name, "-"):
			// -o takes the rest of its cluster as its value, if there is any.
			letters, rest, isOption := strings.Cut(args[0][1:], "o")
			for _, letter := range letters {
				flags = append(flags, flag{name: "-" + string(letter)})
			}
			if !isOption {
				continue
			}
			name, value, hasValue = "--push-option", rest, rest != ""
		default:
			continue
		}
		if !hasValue && slices.Contains(valueFlags, name) && len(args) > 1 {
			value, args = args[1], args[1:]
		}
		flags = append(flags, flag{name, value})
	}
	return flags
}

// unabbreviated returns the flag that starts with the given letters. Had there been two, git would not have run.
func unabbreviated(name string) string {
	known := slices.Concat(harmlessFlags, forceFlags)
	i := slices.IndexFunc(known, func(whole string) bool { return strings.HasPrefix(whole, name) })
	if i >= 0 && !slices.Contains(known, name) {
		return known[i]
	}
	return name
}

// values returns the value of each flag that has one of the names.
func (c pushCommand) values(names ...string) []string {
	var values []string
	for _, f := range c.flags() {
		if slices.Contains(names, f.name) {
			values = append(values, f.value)
		}
	}
	return values
}

var (
	valueFlags = []string{"--push-option", "--recurse-submodules", "--receive-pack", "--exec", "--repo"}
	// harmlessFlags neither force a push nor turn a dry run off.
	harmlessFlags = slices.Concat(valueFlags, []string{
		"-q", "--quiet", "-v", "--verbose", "-u", "--set-upstream", "--porcelain", "--progress", "--no-progress", "--all", "--branches",
		"--tags", "--follow-tags", "--no-follow-tags", "--atomic", "-d", "--delete", "--prune", "-n", "--dry-run", "--signed",
		"--thin", "--no-thin", "-4", "-6", "--ipv4", "--ipv6", "--verify", "--no-signed", "--no-atomic", "--no-recurse-submodules",
	})
	forceFlags = []string{"-f", "--force", "--force-with-lease", "--force-if-includes", "--mirror"}
)

// onlyHas reports whether this is a git push whose every flag is harmless or one of those given.
func (c pushCommand) onlyHas(others ...string) bool {
	return c.caller.Command == "push" && !slices.ContainsFunc(c.flags(), func(f flag) bool {
		return !slices.Contains(harmlessFlags, f.name) && !slices.Contains(others, f.name)
	})
}

// unforced reports whether git itself is sure to reject every update that is no fast-forward, unless the remote is a mirror.
func (c pushCommand) unforced() bool {
	// A remote that is not in the config may have refspecs in a file under remotes/.
	known := c.remote.Name == c.remote.URL || slices.Contains(c.config.Remotes(), c.remote.Name)
	refspecs := slices.Concat(c.caller.Args, c.config.Values("remote."+c.remote.Name+".push"))
	forces := slices.ContainsFunc(refspecs, func(refspec string) bool { return strings.HasPrefix(refspec, "+") })
	return known && c.onlyHas() && !forces
}

func (c pushCommand) hasForceFlag() bool { return len(c.values(forceFlags...)) > 0 }

func (c pushCommand) dryRun() bool {
	return len(c.values("-n", "--dry-run")) > 0 && c.onlyHas(forceFlags...)
}

// receivePack returns the program that the command line names for the other end, or "".
func (c pushCommand) receivePack() string {
	programs := c.values("--receive-pack", "--exec")
	if len(programs) == 0 {
		return ""
	}
	return programs[len(programs)-1]
}

// namedLeases returns the leases that the push says itself, as guard push and some bots do.
func (c pushCommand) namedLeases(updates []proof.Update) map[proof.RefName]proof.Lease {
	options := c.values("--push-option")
	if len(options) == 0 && c.caller.Command == "push" {
		options = c.config.PushOptions()
	}
	named := map[proof.RefName]proof.Lease{}
	for _, u := range updates {
		if slices.Contains(options, lease.Option(u)) {
			named[u.Ref] = proof.Lease{Named: u.Old}
		}
	}
	return named
}
