package git

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Caller is the git command that a hook runs under. The zero value is a caller that cannot be seen.
type Caller struct {
	// ID tells this run of git from every other on the machine, past and future.
	ID string
	// Command is the subcommand, such as push, with aliases expanded. Args are the words after it.
	Command string
	Args    []string
}

// process is what the system says about a running program.
type process struct {
	parent  int
	started string
	argv    []string
}

// wrappers is how many shells and hook managers may stand between git and guard.
const wrappers = 8

// FindCaller returns the nearest git among the process pid and its ancestors.
func FindCaller(pid int) Caller {
	for range wrappers {
		p, ok := inspect(pid)
		if !ok {
			break
		}
		if command, args, isGit := subcommand(p.argv); isGit {
			return Caller{ID: fmt.Sprintf("%d-%s", pid, p.started), Command: command, Args: args}
		}
		pid = p.parent
	}
	return Caller{}
}

func subcommand(argv []string) (command string, args []string, isGit bool) {
	if len(argv) == 0 {
		return "", nil, false
	}
	program := filepath.Base(argv[0])
	if dashed, ok := strings.CutPrefix(program, "git-"); ok {
		return dashed, argv[1:], true
	}
	if program != "git" {
		return "", nil, false
	}
	takeValue := []string{
		"-C", "-c", "--git-dir", "--work-tree", "--namespace", "--super-prefix", "--config-env", "--attr-source", "--shallow-file",
	}
	for i := 1; i < len(argv); i++ {
		switch {
		case slices.Contains(takeValue, argv[i]):
			i++
		case !strings.HasPrefix(argv[i], "-"):
			return argv[i], argv[i+1:], true
		}
	}
	return "", nil, true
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
