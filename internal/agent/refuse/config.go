package refuse

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/shell"
)

// in returns a Git that finds the repository and the config files that a call would. It takes no other variable from
// the command, since many make git run a program or write a file.
func (c *checker) in(g shell.GitCall) git.Git {
	matters := func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.HasPrefix(name, "GIT_CONFIG_") ||
			slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "HOME", "XDG_CONFIG_HOME"}, name)
	}
	in := c.git.In(g.Dir)
	in.Env = slices.DeleteFunc(in.Env, matters)
	return in.With(slices.DeleteFunc(slices.Clone(g.Env), func(entry string) bool { return !matters(entry) })...)
}

// locate finds the repository of a call. There is none if the command has yet to make its directory, or if git refuses to
// open one there: the call itself will then fail. An error means that git does not run at all.
func (c *checker) locate(ctx context.Context, g shell.GitCall) (_ *git.Repo, found bool, _ error) {
	if info, err := os.Stat(g.Dir); err != nil || !info.IsDir() {
		return nil, false, nil //nolint:nilerr // The command may make the directory first.
	}
	in := c.in(g)
	if repo, err := git.Open(ctx, in); err == nil {
		return repo, true, nil
	}
	_, err := in.Version(ctx)
	return nil, false, err
}

// open is locate, with the config that the call would see once the calls before it have run.
func (c *checker) open(ctx context.Context, g shell.GitCall) (_ *git.Repo, found bool, _ error) {
	repo, found, err := c.locate(ctx, g)
	if !found {
		return nil, false, err
	}
	for _, earlier := range c.earlier {
		e, edits := parseEdit(earlier.git)
		if edits && e.scope != git.GlobalScope && e.scope != git.SystemScope {
			other, found, err := c.locate(ctx, earlier.git)
			if err != nil {
				return nil, false, err
			}
			edits = found && other.CommonDir == repo.CommonDir
		}
		if edits {
			repo.Config = e.apply(repo.Config)
		}
	}
	for _, setting := range g.Settings {
		key, value, hasValue := strings.Cut(setting, "=")
		if !hasValue {
			value = "true"
		}
		repo.Config = append(repo.Config, git.Setting{Scope: git.CommandScope, Key: git.CanonicalKey(key), Value: value})
	}
	return repo, true, nil
}

// edit is what one git config does: it takes a key or a section away, adds a setting, or both.
type edit struct {
	scope        git.Scope
	key, section string
	added        []git.Setting
}

func parseEdit(g shell.GitCall) (e edit, edits bool) {
	if g.Command != "config" {
		return edit{}, false
	}
	options, words := shell.ParseOptions(g.Args, `-f= --file= --type= --comment= --value= --default= --global --system --worktree
		--add --append --unset --unset-all --remove-section --rename-section
		--get --get-all --get-regexp --get-urlmatch --get-color --get-colorbool`)
	for _, word := range []string{"set", "unset", "remove-section", "rename-section", "get"} {
		if len(words) > 0 && words[0] == word {
			options = append(options, shell.Option{Name: "--" + word})
			words = words[1:]
		}
	}
	e.scope = git.LocalScope
	for _, scope := range []git.Scope{git.GlobalScope, git.SystemScope, git.WorkTreeScope} {
		if options.Has("--" + string(scope)) {
			e.scope = scope
		}
	}
	files := options.Values("-f", "--file")
	elsewhere := slices.ContainsFunc(files, func(file string) bool { return !strings.HasSuffix(file, ".git/config") })
	reads := slices.ContainsFunc(options, func(o shell.Option) bool { return strings.HasPrefix(o.Name, "--get") })
	switch {
	case len(words) == 0 || reads || elsewhere:
		return edit{}, false
	case options.Has("--remove-section", "--rename-section"):
		e.section = git.CanonicalKey(words[0] + ".")
	case options.Has("--unset", "--unset-all"):
		e.key = git.CanonicalKey(words[0])
	case len(words) == 1:
		return edit{}, false
	default:
		e.added = []git.Setting{{Scope: e.scope, Key: git.CanonicalKey(words[0]), Value: words[1]}}
		if !options.Has("--add", "--append") {
			e.key = git.CanonicalKey(words[0])
		}
	}
	return e, true
}

func (e edit) apply(config git.Config) git.Config {
	config = append(slices.DeleteFunc(config, func(s git.Setting) bool {
		return s.Scope == e.scope && (s.Key == e.key || e.section != "" && strings.HasPrefix(s.Key, e.section))
	}), e.added...)
	order := []git.Scope{git.SystemScope, git.GlobalScope, git.LocalScope, git.WorkTreeScope, git.CommandScope}
	slices.SortStableFunc(config, func(a, b git.Setting) int {
		return cmp.Compare(slices.Index(order, a.Scope), slices.Index(order, b.Scope))
	})
	return config
}
