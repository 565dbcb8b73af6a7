package shell

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"guard.example/guard/internal/git"
)

// GitCall is a call of git, with git's own options applied.
type GitCall struct {
	// Dir has followed -C. Env has --git-dir and --work-tree in it, as the variables that git makes of them.
	Dir string
	Env git.Env
	// Settings are those of -c and --config-env, each written KEY=VALUE.
	Settings []string
	// Command may be an alias.
	Command string
	Args    []string
}

// Git reports whether the program is git, and takes its command line apart.
func (c Call) Git() (GitCall, bool) {
	g := GitCall{Dir: c.Dir, Env: c.Env, Args: c.Args}
	if command, dashed := strings.CutPrefix(c.Program, "git-"); dashed {
		g.Command = command
		return g, true
	}
	if c.Program != "git" {
		return GitCall{}, false
	}
	return g.Expanded(nil), true
}

// Expanded returns the call with the words of an alias in the place of its command.
func (g GitCall) Expanded(alias []string) GitCall {
	options, words, _ := leadingOptions(slices.Concat(alias, g.Args), strings.Join(git.ValueOptions, "= ")+"=")
	g.Settings = slices.Clip(g.Settings)
	for _, option := range options {
		switch option.Name {
		case "-C":
			g.Dir = enter(g.Dir, option.Value)
		case "-c":
			g.Settings = append(g.Settings, option.Value)
		case "--config-env":
			key, variable, _ := strings.Cut(option.Value, "=")
			g.Settings = append(g.Settings, key+"="+cmp.Or(g.Env.Value(variable), unknown))
		case "--git-dir":
			g.Env = g.Env.With("GIT_DIR=" + option.Value)
		case "--work-tree":
			g.Env = g.Env.With("GIT_WORK_TREE=" + option.Value)
		}
	}
	g.Command, g.Args = "", nil
	if len(words) > 0 {
		g.Command, g.Args = words[0], words[1:]
	}
	return g
}

// Path is Call.Path, from the directory that git changes to.
func (g GitCall) Path(word string) string { return resolve(g.Dir, word) }

var gitReaders = []string{
	"status", "log", "diff", "show", "blame", "annotate", "grep", "shortlog", "describe", "rev-parse", "rev-list", "ls-files",
	"ls-tree", "ls-remote", "cat-file", "for-each-ref", "show-ref", "show-branch", "merge-base", "name-rev", "diff-tree",
	"diff-index", "diff-files", "range-diff", "cherry", "check-ignore", "check-attr", "check-ref-format", "count-objects",
	"whatchanged", "verify-commit", "verify-tag", "var", "version", "help",
}

var gitWriters = []string{
	"add", "am", "apply", "archive", "bisect", "branch", "bundle", "checkout", "checkout-index", "cherry-pick", "clean", "clone",
	"commit", "commit-tree", "config", "difftool", "fast-export", "fast-import", "fetch", "filter-branch", "format-patch", "fsck",
	"gc", "hash-object", "init", "maintenance", "merge", "merge-file", "merge-tree", "mergetool", "mktree", "mv", "notes",
	"pack-refs", "prune", "pull", "push", "read-tree", "rebase", "reflog", "remote", "repack", "replace", "rerere", "reset",
	"restore", "revert", "rm", "send-pack", "sparse-checkout", "stash", "submodule", "switch", "symbolic-ref", "tag",
	"update-index", "update-ref", "worktree", "write-tree",
}

// MayBeAlias reports whether the command is none of git's own, which no alias can replace.
func (g GitCall) MayBeAlias() bool {
	return g.Command != "" && !slices.Contains(gitReaders, g.Command) && !slices.Contains(gitWriters, g.Command)
}

func (g GitCall) onlyReads() bool {
	options, _ := ParseOptions(g.Args, "")
	return g.Command == "" || slices.Contains(gitReaders, g.Command) && !options.Has("--output") ||
		oneOf(g.Command, "stash", "worktree") && len(g.Args) > 0 && oneOf(g.Args[0], "list", "show")
}

// Discards reports whether the command throws a stash or commits away, and runs nothing that could carry their changes on.
func (s Script) Discards() (discards bool) {
	for _, c := range s.Calls {
		g, _ := c.Git()
		options, operands := ParseOptions(g.Args, "--hard")
		stash := func(verbs ...string) bool {
			return g.Command == "stash" && len(operands) > 0 && oneOf(operands[0], verbs...)
		}
		switch {
		case stash("drop", "clear"), g.Command == "reset" && options.Has("--hard"):
			discards = true
		case stash("pop", "apply", "branch"), g.Command == "commit" && options.Has("--amend"),
			oneOf(g.Command, "cherry-pick", "rebase", "merge", "pull", "am", "apply"), g.MayBeAlias():
			return false
		}
	}
	return discards
}

// CheckedOut returns the paths whose files the command replaces with those of a commit that it names.
func (s Script) CheckedOut() (paths []string) {
	for _, c := range s.Calls {
		g, _ := c.Git()
		options, operands := ParseOptions(g.Args, "-b= -B= -s= --source= --orphan= --staged --worktree --patch --ours --theirs --merge")
		switch {
		case options.Has("-p", "--patch", "--ours", "--theirs", "-m", "--merge"):
			continue
		case g.Command == "checkout" && len(operands) > 1 && g.Args[0] != "--":
			operands = operands[1:]
		case g.Command != "restore", !options.Has("-s", "--source"), options.Has("-S", "--staged") && !options.Has("-W", "--worktree"):
			continue
		}
		for _, word := range operands {
			if path := g.Path(word); path != "" {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// subtrees returns what git may reach as a whole. From any directory, that is all of its work tree.
func (g GitCall) subtrees() []string {
	if !g.touchesIgnored() {
		return nil
	}
	if g.Command != "worktree" {
		return append(g.places(), topAround(g.Dir))
	}
	at, _ := git.LocateClone(g.Dir)
	words := slices.Clone(g.Args)
	for _, tree := range at.LinkedTrees() {
		// The end of its path is enough to name a work tree.
		if slices.ContainsFunc(g.Args, func(word string) bool { return !isKnown(word) || strings.HasSuffix(tree, "/"+word) }) {
			words = append(words, tree)
		}
	}
	return words
}

// touchesIgnored reports whether git may remove or overwrite ignored files, or work in nested repositories.
func (g GitCall) touchesIgnored() bool {
	options, _ := ParseOptions(g.Args, "-m= --all --recurse-submodules")
	switch g.Command {
	// Whatever checks a commit out overwrites an ignored file that the commit tracks, forced or not.
	case "checkout", "switch", "reset", "restore", "read-tree", "checkout-index", "merge", "pull", "rebase", "cherry-pick", "revert",
		"bisect", "am", "sparse-checkout", "filter-branch", "clean", "submodule", "rm", "mv":
		return true
	case "stash":
		return options.Has("-a", "--all") || len(g.Args) > 0 && oneOf(g.Args[0], "pop", "apply", "branch")
	case "worktree":
		return len(g.Args) > 0 && g.Args[0] != "add"
	}
	return g.MayBeAlias() || options.Has("--recurse-submodules")
}

// places returns where git works, and the words that may name its files.
func (g GitCall) places() []string {
	gitDir := g.Env.Value("GIT_DIR")
	places := []string{".", gitDir, g.Env.Value("GIT_WORK_TREE")}
	if filepath.Base(gitDir) == ".git" {
		places = append(places, filepath.Dir(gitDir))
	}
	return append(places, g.Args...)
}
