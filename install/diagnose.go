package install

import (
	"fmt"
	"os"
	"regexp"

	"golang.org/x/sys/unix"

	"guard.example/guard/internal/forge"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/shim"
)

// missingBinary matches what a shim says when it cannot start guard.
var missingBinary = regexp.MustCompile(`guard: .*cannot run (.*); `)

// missingScript matches what shells say of a config hook's script that is missing or empty.
var missingScript = regexp.MustCompile(`guard[-/]hooks/[a-z-]+: (No such file|Permission denied|not found)|guard_hook: (command )?not found`)

// diagnose explains why a hook did not stop a probe. path is where git looks for the hook's file.
func diagnose(repo *git.Repo, hook shim.Hook, path string, o outcome, repair string) (*Gap, error) {
	gap := &Gap{Repair: repair}
	configured := hasConfigHook(repo.Config, hook)
	eventSwitch, ownSwitch := "hook."+hook.Event()+".enabled", hookKey(hook, "enabled")
	switch missing := missingBinary.FindStringSubmatch(o.stderr); {
	case o.answered:
		gap.Problem = "guard refuses, but the hook that calls it drops its exit status"
		if forge.Dispatches(path) {
			gap.Repair = regenerate
		}
	case configured && missingScript.MatchString(o.stderr):
		gap.Problem = "the config hook cannot read its script, so git changes no ref"
	case missing != nil:
		gap.Problem = "the hook cannot run " + missing[1]
		gap.Repair = "put it back where the repository's user can run it, or run " + repair
	case configured && !repo.Release.AtLeast(git.ConfigHooks):
		gap.Problem = fmt.Sprintf("guard is a config hook, which git %s ignores", repo.Release)
	case configured && switchedOff(repo.Config, eventSwitch):
		gap.Problem, gap.Repair = eventSwitch+" is false", removal(repo.Config, eventSwitch)
	case configured && switchedOff(repo.Config, ownSwitch):
		gap.Problem = ownSwitch + " is false"
		if switchedOff(repo.Config.In(git.WorkTreeScope), ownSwitch) {
			gap.Repair = removal(repo.Config, ownSwitch) // It overrules the file that install writes.
		}
	case configured:
		gap.Problem = "the config hook does not reach guard"
	case forge.Dispatches(path):
		return gap, diagnoseDispatcher(gap, path)
	default:
		return gap, diagnoseFile(gap, path)
	}
	return gap, nil
}

// removal is the repair for a setting that install leaves to the user.
func removal(config git.Config, key string) string {
	var scope git.Scope
	for _, s := range config {
		if s.Key == key {
			scope = s.Scope
		}
	}
	return fmt.Sprintf("remove that setting from the %s git config", scope)
}

func diagnoseFile(gap *Gap, path string) error {
	f, err := readFile(path)
	switch {
	case !f.exists:
		gap.Problem = "guard is not installed: there is no such hook"
	case !f.isShim():
		gap.Problem = path + " does not pass the change to guard"
	case f.mode&runBits == 0:
		gap.Problem = path + " has lost its run bit"
	case unix.Access(path, unix.X_OK) != nil:
		gap.Problem = path + " cannot be run: its file system may be mounted noexec"
		gap.Repair = fmt.Sprintf("mount it with exec, or upgrade git to %s or newer and run %s", git.ConfigHooks, gap.Repair)
	case f.isEditedShim():
		gap.Problem = path + " has been edited, and no longer reaches guard"
	default:
		gap.Problem = path + " does not reach guard"
	}
	return err
}

var shebang = regexp.MustCompile(`^#![ \t]*(/[^ \t\n]*)`)

// missingInterpreter returns the program that a runnable script names, if there is no such program.
func missingInterpreter(path string) string {
	f, _ := readFile(resolve(path)) // What cannot be read is left to the probe.
	if match := shebang.FindStringSubmatch(f.data); match != nil && f.mode&runBits != 0 {
		if _, err := os.Stat(match[1]); err != nil {
			return match[1]
		}
	}
	return ""
}
