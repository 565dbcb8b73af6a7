package refuse

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/shell"
	"guard.example/guard/internal/state"
	"guard.example/guard/internal/text"
)

// prePush works out whether git would run guard's pre-push hook. guard verify asks git instead, but that runs the
// user's other hooks, and cannot try a state that the command has yet to bring about.
type prePush struct {
	// now is the repository as it is, and then as the push would find it.
	now, then *git.Repo
	// touched are the files that the command changes before the push.
	touched []string
	// setUp is guard's last install or uninstall before the push, if any.
	setUp string
}

const (
	configHook = "hook.guard-pre-push"
	// eachHook switches all the config hooks of the event off, in the gits after 2.54.
	eachHook = "hook.pre-push.enabled"
)

func (c *checker) prePush(ctx context.Context, then *git.Repo, push call) (prePush, error) {
	now := *then
	now.Git = c.git.InWorkTree(git.WorkTree{Path: cmp.Or(then.WorkTree, then.GitDir), GitDir: then.GitDir})
	config, err := now.ReadConfig(ctx)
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
	return h, err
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
	_, err := os.Stat(state.In(h.now.CommonDir).Path("install.json"))
	return err == nil || len(h.now.Config.Values(configHook+".command")) > 0 || h.runsNow()
}

func (h prePush) runsNow() bool { return runsGuard(h.now, nil) }

func (h prePush) wouldRun() bool {
	if h.setUp != "" {
		// An install repairs the files, but cannot overrule the push's own settings.
		return h.setUp == "install" && !slices.ContainsFunc(h.then.Config.In(git.CommandScope), func(s git.Setting) bool {
			return strings.HasPrefix(s.Key, "hook.") || s.Key == "core.hookspath" && !h.then.Release.AtLeast(git.ConfigHooks)
		})
	}
	return !slices.Contains(h.touched, filepath.Join(h.then.CommonDir, "config")) && runsGuard(h.then, h.touched)
}

func runsGuard(repo *git.Repo, touched []string) bool {
	intact := func(path string) bool {
		// What is done to a directory further up, such as copying a file into it, rarely reaches the hook.
		return !slices.Contains(touched, path) && !slices.Contains(touched, filepath.Dir(path))
	}
	if hasConfigHook(repo) && intact(filepath.Join(repo.CommonDir, "guard-hooks", "pre-push")) &&
		callsGuard(repo, repo.Config.Value(configHook+".command")) {
		return true
	}
	hook := filepath.Join(hooksDir(repo), "pre-push")
	runs := func(path string) bool { return intact(path) && unix.Access(path, unix.X_OK) == nil }
	// pre-commit and prek run the legacy hook before their own work.
	return runs(hook) && (callsGuard(repo, text.Quote(hook)) || runs(hook+".legacy") && callsGuard(repo, text.Quote(hook+".legacy")))
}

// hasConfigHook holds whatever core.hooksPath says.
func hasConfigHook(repo *git.Repo) bool {
	off := func(key string) bool { return len(repo.Config.Values(key)) > 0 && !repo.Config.Bool(key) }
	listed := false
	for _, event := range repo.Config.Values(configHook + ".event") {
		listed = event == "pre-push" || listed && event != "" // An empty value clears the list.
	}
	return listed && repo.Release.AtLeast(git.ConfigHooks) && !off(configHook+".enabled") &&
		(!off(eachHook) || repo.Release == git.ConfigHooks)
}

func hooksDir(repo *git.Repo) string {
	if len(repo.Config.Values("core.hookspath")) == 0 {
		return filepath.Join(repo.CommonDir, "hooks")
	}
	dir := repo.Config.Value("core.hookspath")
	if rest, inHome := strings.CutPrefix(dir, "~/"); inHome {
		return filepath.Join(repo.Env.Value("HOME"), rest)
	}
	if filepath.IsAbs(dir) || dir == "" {
		return dir + "/"
	}
	return filepath.Join(cmp.Or(repo.WorkTree, repo.GitDir), dir)
}

// callsGuard reads a hook's shell code, and the scripts that it runs, for the call that every shim makes.
func callsGuard(repo *git.Repo, code string) bool {
	script := shell.Read(code, cmp.Or(repo.WorkTree, repo.GitDir), repo.Env.With("GIT_COMMON_DIR="+repo.CommonDir))
	return !script.Whole() || slices.ContainsFunc(script.Calls, func(c shell.Call) bool {
		return len(c.Args) >= 2 && c.Args[0] == "hook" && c.Args[1] == "pre-push"
	})
}
