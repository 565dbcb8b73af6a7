package refuse

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard.example/guard/internal/agent/wiring"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/shell"
	"guard.example/guard/internal/shim"
	"guard.example/guard/internal/state"
)

// prePush works out whether git would run guard's pre-push hook, once the command has got as far as its push.
type prePush struct {
	// now is the repository as it is, and then as the push would find it.
	now, then *git.Repo
	// touched are the files that the command changes before the push.
	touched []string
	// setUp is guard's last install or uninstall before the push, if any.
	setUp string
}

func (c *checker) prePush(ctx context.Context, then *git.Repo, push call) (prePush, error) {
	now := *then
	now.Git = c.git.InWorkTree(git.WorkTree{Path: cmp.Or(then.WorkTree, then.GitDir), GitDir: then.GitDir})
	config, err := now.ReadConfig(ctx)
	if err != nil {
		return prePush{}, err
	}
	now.Config = config
	h := prePush{now: &now, then: then, touched: slices.Clone(push.Written)}
	for _, earlier := range c.earlier {
		options, operands := shell.ParseOptions(earlier.Args, "")
		switch {
		case earlier.Program == "guard" && len(operands) > 0 && strings.HasSuffix(operands[0], "install"):
			if !options.Has("--dry-run", "--agent", "--server", "--forge") {
				h.setUp = operands[0]
			}
		case !earlier.OnlyReads():
			for _, word := range changedBy(earlier.Program, operands) {
				h.touched = append(h.touched, earlier.Path(word))
			}
		}
	}
	return h, nil
}

// changedBy returns the operands that one of the usual programs changes.
func changedBy(program string, operands []string) []string {
	switch program {
	case "rm", "unlink", "mv", "truncate", "shred", "tee", "sed", "perl":
		return operands
	case "cp", "ln", "install":
		return operands[max(len(operands)-1, 0):]
	case "chmod":
		if len(operands) > 0 && !strings.Contains(operands[0], "+") && !strings.HasPrefix(operands[0], "7") {
			return operands
		}
	}
	return nil
}

// installed also holds for a hook that something has switched off or taken away since guard install.
func (h prePush) installed() bool {
	_, err := os.Stat(state.In(h.now.CommonDir).Path(shim.RecordFile))
	return err == nil || wiring.ConfigCommand(h.now, shim.PrePush) != "" || h.runsNow()
}

func (h prePush) runsNow() bool { return wiring.Runs(h.now, shim.PrePush, nil) }

func (h prePush) wouldRun() bool {
	if h.setUp != "" {
		// An install repairs the files, but cannot overrule the push's own settings.
		return h.setUp == "install" && !slices.ContainsFunc(h.then.Config.In(git.CommandScope), func(s git.Setting) bool {
			return strings.HasPrefix(s.Key, "hook.") || s.Key == "core.hookspath" && !h.then.Release.AtLeast(git.ConfigHooks)
		})
	}
	return !slices.Contains(h.touched, filepath.Join(h.then.CommonDir, "config")) && wiring.Runs(h.then, shim.PrePush, h.touched)
}
