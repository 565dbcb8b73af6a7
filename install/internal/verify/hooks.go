package verify

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"guard.example/guard/install/internal/gitconfig"
	"guard.example/guard/install/internal/hookdir"
	"guard.example/guard/internal/forge"
	"guard.example/guard/internal/fspath"
	"guard.example/guard/internal/fsplan"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/probe"
	"guard.example/guard/internal/shim"
)

// outcome is what came of a probe.
type outcome struct {
	// answered says that guard saw the probe, and refused that git did not go on.
	answered, refused bool
	stderr            string
}

func (o outcome) covered() bool { return o.answered && o.refused }

// quotedLines is how much a gap repeats of what somebody else's hook or a server has said.
const quotedLines = 3

// objection quotes a hook that refused in guard's place.
func (o outcome) objection() string {
	if !o.refused {
		return ""
	}
	return git.LastWords(o.stderr, quotedLines)
}

// checkHook has git run a hook on a probe. What is in the hook's file or setting counts only to explain a failure.
func checkHook(ctx context.Context, repo *git.Repo, hook shim.Hook, dir, repair string) (*Gap, error) {
	// git runs every hook of an event even after one has refused, so try first without the user's own.
	if alone, ok := onlyGuard(repo, hook); ok {
		if o, err := sendProbe(ctx, alone, hook); err != nil || o.covered() {
			return nil, err
		}
	}
	path := filepath.Join(dir, hook.Event())
	// Older git waits for ever after failing to start pre-push, as it does for a directory or a file saved with CRLF.
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return &Gap{Problem: path + " is a directory", Repair: "move it away, and run " + repair}, nil
	}
	if interpreter := missingInterpreter(path); interpreter != "" {
		return &Gap{Problem: fmt.Sprintf("%s cannot start: there is no %q", path, interpreter), Repair: repair}, nil
	}
	o, err := sendProbe(ctx, repo, hook)
	if err != nil || o.covered() {
		return nil, err
	}
	return diagnose(repo, hook, path, o, repair)
}

// onlyGuard returns the repository with no hook but guard's config hook, if it has one.
func onlyGuard(repo *git.Repo, hook shim.Hook) (*git.Repo, bool) {
	alone := *repo
	alone.Git = repo.WithoutHooks(repo.Config, hook.Event(), hook.ConfigKey("event"))
	return &alone, repo.Release.AtLeast(git.ConfigHooks) && gitconfig.HasHook(repo.Config, hook)
}

// probeTimeout ends the wait for a server, or for a hook that hangs.
const probeTimeout = 2 * time.Minute

var errNoAnswer = errors.New("no answer in " + probeTimeout.String())

func sendProbe(ctx context.Context, repo *git.Repo, hook shim.Hook) (outcome, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, probeTimeout, errNoAnswer)
	defer cancel()
	p := probe.New()
	unattended := *repo
	// Somebody else's hook may ask a question on the terminal. And git rejects a hidden ref whatever the hook says.
	unattended.Git = repo.Unattended().Configured("receive.hideRefs=!" + string(p.Ref()))
	try := unattended.TryTransactionHook
	switch hook {
	case shim.PrePush:
		try = unattended.TryPrePushHook
	case shim.PreReceive, shim.CloneReceive:
		try = unattended.TryPreReceiveHook
	}
	attempt, err := try(ctx, p.Ref())
	if err != nil {
		return outcome{}, fmt.Errorf("cannot try the %s hook in %s: %w", hook.Event(), repo.Dir, err)
	}
	answered := answers(string(attempt.Stdout)+string(attempt.Stderr), p, hook)
	return outcome{answered: answered, refused: attempt.Vetoes > 0, stderr: string(attempt.Stderr)}, nil
}

func answers(output string, p probe.Probe, hook shim.Hook) bool {
	return strings.Contains(output, "guard: "+p.Answer(hook))
}

// missingBinary matches what a shim says when it cannot start guard.
var missingBinary = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`guard: .*cannot run (.*); `) })

// missingScript matches what shells say of a config hook's script that is missing or empty.
var missingScript = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`guard[-/]hooks/[a-z-]+: (No such file|Permission denied|not found)|guard_hook: (command )?not found`)
})

// diagnose explains why a hook did not stop a probe. path is where git looks for the hook's file.
func diagnose(repo *git.Repo, hook shim.Hook, path string, o outcome, repair string) (*Gap, error) {
	gap := &Gap{Repair: repair}
	configured := gitconfig.HasHook(repo.Config, hook)
	eventSwitch, ownSwitch := "hook."+hook.Event()+".enabled", hook.ConfigKey("enabled")
	switch missing := missingBinary().FindStringSubmatch(o.stderr); {
	case o.answered:
		gap.Problem = "guard refuses, but the hook that calls it drops its exit status"
		if forge.Dispatches(path) {
			gap.Repair = regenerate
		}
	case configured && missingScript().MatchString(o.stderr):
		gap.Problem = "the config hook cannot read its script, so git changes no ref"
	case missing != nil:
		gap.Problem = "the hook cannot run " + missing[1]
		gap.Repair = "put it back where the repository's user can run it, or run " + repair
	case configured && !repo.Release.AtLeast(git.ConfigHooks):
		gap.Problem = fmt.Sprintf("guard is a config hook, which git %s ignores", repo.Release)
	case configured && gitconfig.SwitchedOff(repo.Config, eventSwitch):
		gap.Problem, gap.Repair = eventSwitch+" is false", removal(repo.Config, eventSwitch)
	case configured && gitconfig.SwitchedOff(repo.Config, ownSwitch):
		gap.Problem = ownSwitch + " is false"
		if gitconfig.SwitchedOff(repo.Config.In(git.WorkTreeScope), ownSwitch) {
			gap.Repair = removal(repo.Config, ownSwitch) // It overrules the file that install writes.
		}
	case configured:
		gap.Problem = "the config hook does not reach guard" + o.objection()
	case len(repo.Config.Values(gitconfig.HooksPathKey)) > 0 && !fspath.Exists(path):
		diagnoseHooksPath(gap, repo, filepath.Dir(path))
	default:
		explain := diagnoseFile
		if forge.Dispatches(path) {
			explain = diagnoseDispatcher
		}
		err := explain(gap, path)
		gap.Problem += o.objection()
		return gap, err
	}
	return gap, nil
}

// diagnoseHooksPath explains a hook that is missing where core.hooksPath leads, though it may be in the usual place.
func diagnoseHooksPath(gap *Gap, repo *git.Repo, dir string) {
	cause := "guard is not installed where git looks: core.hooksPath in " + origin(repo.Config, gitconfig.HooksPathKey)
	if dir != os.DevNull {
		gap.Problem = fmt.Sprintf("%s leads to %s, which has no such hook", cause, dir)
		return
	}
	gap.Problem = cause + " switches hooks off"
	if !repo.Release.AtLeast(git.ConfigHooks) {
		gap.Repair = removal(repo.Config, gitconfig.HooksPathKey) + ", and run " + gap.Repair
	}
}

// removal is the repair for a setting that install leaves to the user.
func removal(config git.Config, key string) string {
	return "remove that setting from " + origin(config, key)
}

// origin says where the value of a key that counts is set.
func origin(config git.Config, key string) string {
	var scope git.Scope
	for _, s := range config {
		if s.Key == key {
			scope = s.Scope
		}
	}
	if scope == git.CommandScope {
		return "the environment"
	}
	return fmt.Sprintf("the %s git config", scope)
}

func diagnoseFile(gap *Gap, path string) error {
	f, err := fsplan.Read(path)
	switch {
	case !f.Exists:
		gap.Problem = "guard is not installed: there is no such hook"
	case !hookdir.IsShim(f):
		gap.Problem = path + " does not pass the change to guard"
	case !f.Runnable():
		gap.Problem = path + " has lost its run bit"
	case unix.Access(path, unix.X_OK) != nil:
		gap.Problem = path + " cannot be run: its file system may be mounted noexec"
		gap.Repair = fmt.Sprintf("mount it with exec, or upgrade git to %s or newer and run %s", git.ConfigHooks, gap.Repair)
	case hookdir.IsEditedShim(f):
		gap.Problem = path + " has been edited, and no longer reaches guard"
	default:
		gap.Problem = path + " does not reach guard"
	}
	return err
}

var shebang = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^#![ \t]*(/[^ \t\n]*)`) })

// missingInterpreter returns the program that a runnable script names, if there is no such program.
func missingInterpreter(path string) string {
	f, _ := fsplan.Read(fspath.Resolve(path)) // What cannot be read is left to the probe.
	if match := shebang().FindStringSubmatch(f.Data); match != nil && f.Runnable() && !fspath.Exists(match[1]) {
		return match[1]
	}
	return ""
}

// regenerate is the repair of a hook that belongs to a forge.
const regenerate = "have the forge write its hooks again: gitea admin regenerate hooks, or a restart of Forgejo 16 or later"

// diagnoseDispatcher explains why the forge's hook at path did not reach guard's drop-in.
func diagnoseDispatcher(gap *Gap, path string) error {
	dispatcher, err := fsplan.Read(path)
	if err != nil || hookdir.IsShim(dispatcher) {
		return diagnoseFile(gap, path)
	}
	dropIn := hookdir.DropInPath(filepath.Dir(path))
	switch f, err := fsplan.Read(dropIn); {
	case err != nil || !hookdir.IsShim(f) || hookdir.IsEditedShim(f) || unix.Access(dropIn, unix.X_OK) != nil:
		return diagnoseFile(gap, dropIn)
	case unix.Access(path, unix.X_OK) != nil:
		gap.Problem = path + " has lost its run bit"
	default:
		gap.Problem = path + " does not run " + dropIn
	}
	gap.Repair = regenerate
	return nil
}
