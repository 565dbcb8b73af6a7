// Package wiring reads whether git would run one of guard's hooks in a clone. guard verify asks git instead, but that
// runs the user's other hooks, and cannot try a state that a command has yet to bring about.
package wiring

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/shell"
	"guard.example/guard/internal/shim"
	"guard.example/guard/internal/text"
)

// Runs reports whether git would run the hook, if the touched files were of no use to it.
func Runs(repo *git.Repo, hook shim.Hook, touched []string) bool {
	intact := func(path string) bool {
		// What is done to a directory further up, such as copying a file into it, rarely reaches the hook.
		return !slices.Contains(touched, path) && !slices.Contains(touched, filepath.Dir(path))
	}
	if hasConfigHook(repo, hook) && intact(configShim(repo, hook)) && callsGuard(repo, hook, ConfigCommand(repo, hook)) {
		return true
	}
	file := filepath.Join(hooksDir(repo), hook.Event())
	runs := func(path string) bool { return intact(path) && unix.Access(path, unix.X_OK) == nil }
	legacy := file + shim.LegacySuffix
	// pre-commit and prek run the legacy hook before their own work.
	return runs(file) && (callsGuard(repo, hook, text.Quote(file)) || runs(legacy) && callsGuard(repo, hook, text.Quote(legacy)))
}

// Files returns the files on which the answer of Runs usually depends.
func Files(repo *git.Repo, hook shim.Hook) []string {
	file, home := filepath.Join(hooksDir(repo), hook.Event()), repo.Env.Value("HOME")
	files := []string{
		file, file + shim.LegacySuffix, configShim(repo, hook),
		filepath.Join(filepath.Dir(filepath.Dir(file)), hook.Event()), // husky's own hook runs this one.
		filepath.Join(repo.CommonDir, "config"), filepath.Join(repo.GitDir, "config.worktree"),
		cmp.Or(repo.Env.Value("GIT_CONFIG_GLOBAL"), filepath.Join(home, ".gitconfig")),
		filepath.Join(cmp.Or(repo.Env.Value("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", "config"),
	}
	for _, setting := range repo.Config {
		if strings.HasPrefix(setting.Key, "include") && strings.HasSuffix(setting.Key, ".path") {
			files = append(files, expand(repo, repo.CommonDir, setting.Value))
		}
	}
	for _, path := range files {
		if target, err := filepath.EvalSymlinks(path); err == nil && target != path {
			files = append(files, target)
		}
	}
	return files
}

func configShim(repo *git.Repo, hook shim.Hook) string {
	return filepath.Join(repo.CommonDir, shim.ScriptsDir, hook.Event())
}

// ConfigCommand returns the command of guard's config hook, whether or not that is switched on.
func ConfigCommand(repo *git.Repo, hook shim.Hook) string {
	return repo.Config.Value(hook.ConfigKey("command"))
}

// hasConfigHook holds whatever core.hooksPath says.
func hasConfigHook(repo *git.Repo, hook shim.Hook) bool {
	off := func(key string) bool { return len(repo.Config.Values(key)) > 0 && !repo.Config.Bool(key) }
	listed := false
	for _, event := range repo.Config.Values(hook.ConfigKey("event")) {
		listed = event == hook.Event() || listed && event != "" // An empty value clears the list.
	}
	// The gits after 2.54 can switch all the config hooks of an event off.
	return listed && repo.Release.AtLeast(git.ConfigHooks) && !off(hook.ConfigKey("enabled")) &&
		(!off("hook."+hook.Event()+".enabled") || repo.Release == git.ConfigHooks)
}

func hooksDir(repo *git.Repo) string {
	if len(repo.Config.Values("core.hookspath")) == 0 {
		return filepath.Join(repo.CommonDir, "hooks")
	}
	return expand(repo, cmp.Or(repo.WorkTree, repo.GitDir), cmp.Or(repo.Config.Value("core.hookspath"), "/"))
}

// expand reads a path in git's config.
func expand(repo *git.Repo, dir, path string) string {
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
		return filepath.Join(repo.Env.Value("HOME"), rest)
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// callsGuard reads a hook's shell code, and the scripts that it runs, for the call that every shim makes.
func callsGuard(repo *git.Repo, hook shim.Hook, code string) bool {
	script := shell.Read(code, cmp.Or(repo.WorkTree, repo.GitDir), repo.Env.With("GIT_COMMON_DIR="+repo.CommonDir))
	return !script.Whole() || slices.ContainsFunc(script.Calls, func(c shell.Call) bool {
		return len(c.Args) >= 2 && c.Args[0] == "hook" && c.Args[1] == hook.Event()
	})
}
