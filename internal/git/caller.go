package git

import (
	"context"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Caller is the git command that a hook runs under. The zero value is a caller that cannot be seen.
type Caller struct {
	// ID tells this run of git from every other on the machine, past and future.
	ID string
	// Command is the subcommand, such as push, with aliases expanded. It may be a typo that git has corrected: see
	// [Repo.Autocorrected]. Args are the words after it.
	Command string
	Args    []string
}

// process is what the system says about a running program.
type process struct {
	parent  int
	started string
	// program is a path to the binary. argv[0] is whatever it was started as.
	program string
	argv    []string
}

// maxAncestors is how many shells and hook managers may stand between git and guard.
const maxAncestors = 16

// FindCaller returns the nearest git among the process pid and its ancestors.
func (g Git) FindCaller(pid int) Caller {
	for caller := range g.Callers(pid) {
		return caller
	}
	return Caller{}
}

// Callers yields every git among the process pid and its ancestors, the nearest first.
func (g Git) Callers(pid int) iter.Seq[Caller] {
	return func(yield func(Caller) bool) {
		for pid, depth := pid, 0; depth < maxAncestors; depth++ {
			p, ok := readProcess(pid)
			if !ok {
				return
			}
			command, args, isGit := subcommand(p.argv)
			if !isGit && g.isBinary(p.program) {
				command, args = afterOptions(p.argv)
				isGit = true
			}
			if isGit && !yield(Caller{ID: fmt.Sprintf("%d-%s", pid, p.started), Command: command, Args: args}) {
				return
			}
			pid = p.parent
		}
	}
}

// isBinary reports whether a program is the git that runs the hook, or a link to it or a copy of it under any name.
func (g Git) isBinary(program string) bool {
	own, ownErr := os.Stat(g.Env.Value("GIT_EXEC_PATH") + "/git")
	other, err := os.Stat(program)
	return ownErr == nil && err == nil && own.Size() == other.Size()
}

func subcommand(argv []string) (command string, args []string, isGit bool) {
	if len(argv) == 0 {
		return "", nil, false
	}
	name := filepath.Base(argv[0])
	if dashed, ok := strings.CutPrefix(name, "git-"); ok {
		return dashed, argv[1:], true
	}
	// Run by its own name, this script shows as its interpreter.
	if len(argv) > 1 && filepath.Base(argv[1]) == "git-filter-repo" {
		return "filter-repo", argv[2:], true
	}
	if name != "git" {
		return "", nil, false
	}
	command, args = afterOptions(argv)
	return command, args, true
}

// ValueOptions are those of git's own options, before the command, whose value may be the next word.
var ValueOptions = []string{
	"-C", "-c", "--git-dir", "--work-tree", "--namespace", "--super-prefix", "--config-env", "--attr-source", "--shallow-file",
}

// afterOptions splits a command line at the first word that is none of git's own options.
func afterOptions(argv []string) (command string, args []string) {
	for i := 1; i < len(argv); i++ {
		switch {
		case slices.Contains(ValueOptions, argv[i]):
			i++
		case !strings.HasPrefix(argv[i], "-"):
			return argv[i], argv[i+1:]
		}
	}
	return "", nil
}

// Autocorrected returns the caller with the command that git really runs. help.autocorrect leaves the typo in the process list.
func (r *Repo) Autocorrected(ctx context.Context, c Caller) (Caller, error) {
	if c.Command == "" || r.Config.Value("help.autocorrect") == "" {
		return c, nil
	}
	commands, err := r.Run(ctx, "--list-cmds=builtins,main,others,alias")
	if err != nil || slices.Contains(strings.Split(commands, "\n"), c.Command) {
		return c, err
	}
	// The word is no command, so git runs nothing. It lists its guesses, of which it follows only a sole one.
	out, err := r.Configured("help.autocorrect=0").Feed(ctx, nil, c.Command, "-h")
	if !ExitedWith(err, 1) {
		return c, err
	}
	if guesses := strings.Split(string(out.Stderr), "\n\t"); len(guesses) == 2 {
		c.Command = strings.TrimSpace(guesses[1])
	}
	return c, nil
}

// MayHave reports whether any argument could be the given option, abbreviated or in a cluster of short ones.
// It errs towards yes: the value of another option counts too.
func (c Caller) MayHave(long, shorts string) bool {
	return slices.ContainsFunc(c.Args, func(arg string) bool {
		if name, isLong := strings.CutPrefix(arg, "--"); isLong {
			name, _, _ = strings.Cut(name, "=")
			return name != "" && strings.HasPrefix(long, name)
		}
		return strings.HasPrefix(arg, "-") && strings.ContainsAny(arg, shorts)
	})
}

// Outermost reports whether this git has plainly inherited nothing from another. Each gives GIT_EXEC_PATH to all that it starts.
func (c Caller) Outermost() bool {
	pid, _ := c.process()
	env, known := initialEnv(pid)
	return known && env.Value("GIT_EXEC_PATH") == ""
}

func (c Caller) process() (pid int, started string) {
	number, started, _ := strings.Cut(c.ID, "-")
	pid, _ = strconv.Atoi(number) // No process has the id 0.
	return pid, started
}

// Running reports whether this run of git has not ended yet.
func (c Caller) Running() bool {
	pid, started := c.process()
	p, exists := readProcess(pid)
	return exists && p.started == started && strings.Join(p.argv, "") != "" // A zombie has no command line.
}
