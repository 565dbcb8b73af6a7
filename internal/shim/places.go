package shim

// This file names the places where install puts a hook, and where the agent's hook looks for it.

// ScriptsDir is the directory of the scripts that config hooks read. No ref can change without them, so they are not
// in guard/ or hooks/, which people clear out.
const ScriptsDir = "guard-hooks"

// LegacySuffix is what pre-commit and prek add to the name of a hook that is in their way. They go on running it.
const LegacySuffix = ".legacy"

// RecordFile is the name of the install record in guard's directory.
const RecordFile = "install.json"

// ConfigKey returns a key of guard's config hook. The name is the same at every level, so a repository's own hook
// replaces the global one and guard runs once.
func (h Hook) ConfigKey(name string) string { return "hook.guard-" + h.Event() + "." + name }
