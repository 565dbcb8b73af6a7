package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"guard.example/guard/install/internal/gitconfig"
	"guard.example/guard/install/internal/repos"
	"guard.example/guard/install/internal/verify"
	"guard.example/guard/internal/fspath"
	"guard.example/guard/internal/fsplan"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/shim"
	"guard.example/guard/internal/state"
	"guard.example/guard/internal/text"
)

// Global is all of a user's clones, present and future.
type Global struct {
	Host
	// Under, if set, is the directory whose clones are meant.
	Under string
}

// everywhere is the directory that a global install without one covers.
const everywhere = "/"

// Install plans config hooks in the user's git config. The other ways to reach every clone will not do:
// core.hooksPath switches off each repository's own hooks, and a template misses the clones that exist.
func (g Global) Install(ctx context.Context) (*Plan, error) {
	release, err := g.Git.Version(ctx)
	if err != nil {
		return nil, err
	}
	if !release.AtLeast(git.ConfigHooks) {
		return nil, fmt.Errorf("a global install needs git %s or newer, and this is %s; run guard install in each clone",
			git.ConfigHooks, release)
	}
	dir, err := g.dir()
	if err != nil {
		return nil, err
	}
	if err := unix.Access(dir, unix.W_OK); err != nil && dir != everywhere {
		return nil, fmt.Errorf("cannot try the hooks on a new clone in %s: %w", dir, err)
	}
	confirm := func(ctx context.Context) (Coverage, error) { return g.verifyNewClone(ctx, dir) }
	return g.plan(ctx, confirm, func(b *changeBuilder) []string { return with(b.had.Serves, dir) })
}

// Uninstall plans to take back the install for one directory, or without a directory every global install.
func (g Global) Uninstall(ctx context.Context) (*Plan, error) {
	if g.Under == "" {
		return g.plan(ctx, nil, func(*changeBuilder) []string { return nil })
	}
	dir, err := filepath.Abs(g.Under) // It may be gone by now.
	if err != nil {
		return nil, err
	}
	dir = fspath.Resolve(dir)
	return g.plan(ctx, nil, func(b *changeBuilder) []string {
		rest := without(b.had.Serves, dir)
		if fspath.Within(dir, rest...) {
			b.Note("a wider global install still guards the clones under " + dir)
		}
		return rest
	})
}

func (g Global) dir() (string, error) {
	dir, err := repos.RealDir(cmp.Or(g.Under, everywhere))
	if strings.Contains(dir, "\n") {
		return "", fmt.Errorf("git's config cannot name %q, which has a line break", dir)
	}
	return dir, err
}

// plan covers the directories that choose returns.
func (g Global) plan(ctx context.Context, confirm confirmation, choose func(*changeBuilder) []string) (*Plan, error) {
	configFile, home, err := g.files()
	if err != nil {
		return nil, err
	}
	b := newChange(configFile, home, shim.Clone)
	b.scriptsDir = home.Path("hooks")
	included := home.Path(gitconfig.IncludedFile)
	b.had.Configs = with(b.had.Configs, configFile, included)
	b.wants.Serves = choose(b)
	if len(b.wants.Serves) > 0 {
		if err := g.declare(ctx, b, configFile, included); err != nil {
			return nil, err
		}
	}
	change, err := b.finish()
	return g.newPlan(configFile, confirm, []Change{change}), err
}

func (g Global) declare(ctx context.Context, b *changeBuilder, configFile, included string) error {
	binary, err := g.binary(shim.Clone)
	if err != nil {
		return err
	}
	seen, err := gitconfig.OfUser(ctx, g.Git)
	if err != nil {
		return err
	}
	hooks := append(b.wantScripts(binary, b.hookDir(b.scriptsDir).Command, seen),
		gitconfig.Setting{Key: gitconfig.ReflogsKey, Value: "true", Redundant: seen.Value(gitconfig.ReflogsKey) == "always"})
	// git passes over an include that is missing. So a config file that is copied to another machine, or into a container,
	// names no script there without which no ref could change.
	b.wantConfig(included, nil, hooks...)
	settings := gitconfig.Expiry(seen)
	if slices.Contains(b.wants.Serves, everywhere) {
		settings = append(settings, gitconfig.Setting{Key: "include.path", Value: included})
	} else {
		for _, dir := range b.wants.Serves {
			settings = append(settings, gitconfig.Setting{Key: "includeIf.gitdir:" + globEscapes.Replace(dir) + "/.path", Value: included})
		}
	}
	b.wantConfig(configFile, seen, settings...)
	return nil
}

var globEscapes = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)

// files returns the file that git config --global writes, and guard's directory in the user's config directory.
func (g Global) files() (configFile string, home state.Dir, err error) {
	env := g.Git.Env
	if !filepath.IsAbs(env.Value("HOME")) {
		return "", "", errors.New("cannot find the global git config: HOME is not set")
	}
	configDir := fspath.Resolve(cmp.Or(env.Value("XDG_CONFIG_HOME"), filepath.Join(env.Value("HOME"), ".config")))
	configFile = filepath.Join(env.Value("HOME"), ".gitconfig")
	if xdg := filepath.Join(configDir, "git", "config"); !fspath.Exists(configFile) && fspath.Exists(xdg) {
		configFile = xdg
	}
	configFile, err = filepath.Abs(cmp.Or(env.Value("GIT_CONFIG_GLOBAL"), configFile))
	return fspath.Resolve(configFile), state.In(configDir), err
}

// Verify tries the hooks in a new clone, and in every clone under the directory if there is one.
func (g Global) Verify(ctx context.Context) (Coverage, error) {
	dir, err := g.dir()
	if err != nil {
		return nil, err
	}
	future, err := g.verifyNewClone(ctx, dir)
	if err != nil || dir == everywhere {
		return future, err
	}
	gitDirs, err := repos.Find(ctx, dir)
	if err != nil {
		return nil, err
	}
	gitDirs = slices.DeleteFunc(gitDirs, func(gitDir string) bool { return filepath.Base(gitDir) != ".git" || !fspath.Within(gitDir, dir) })
	var tried sync.Map
	present, err := g.verifyEach(ctx, gitDirs, func(gitDir string) (Coverage, error) {
		repo, err := git.Open(ctx, g.Git.In(filepath.Dir(gitDir)))
		if err != nil {
			if f, _ := fsplan.Read(gitDir); !f.Mode.IsDir() {
				return nil, nil // What is left of a pruned work tree holds no refs.
			}
			return nil, err
		}
		// Each of a clone's work trees may be found, and verifyClone tries them all.
		if _, again := tried.LoadOrStore(repo.CommonDir, true); again {
			return nil, nil
		}
		return verifyClone(ctx, repo, func(workTree string) string {
			if len(future.Gaps()) > 0 {
				return g.command(dir)
			}
			return "cd " + text.Quote(workTree) + " && guard install"
		})
	})
	return append(future, present...), err
}

// verifyNewClone tries the hooks in a clone that is new under dir.
func (g Global) verifyNewClone(ctx context.Context, dir string) (Coverage, error) {
	parent, subject := dir, "new clones under "+dir
	if dir == everywhere {
		parent, subject = "", "new clones"
	}
	report, err := verify.NewClone(ctx, g.Git, parent, g.command(dir))
	if err != nil {
		return nil, err
	}
	copied, err := g.verifyIncludes(ctx, subject, g.command(dir))
	return append(coverageOf(subject, report), copied...), err
}

// verifyIncludes returns a gap if the config of a copied home still takes its hooks from the original.
func (g Global) verifyIncludes(ctx context.Context, subject, repair string) (Coverage, error) {
	_, home, _ := g.files() // Without a home there is no file of its own to compare with.
	seen, err := gitconfig.OfUser(ctx, g.Git)
	if err != nil {
		return nil, err
	}
	for _, s := range seen.In(git.GlobalScope) {
		if strings.HasPrefix(s.Key, "include") && gitconfig.NamesGuard(s.Key, s.Value) &&
			fspath.Distinct(s.Value, home.Path(gitconfig.IncludedFile)) {
			problem := "guard was installed before this home was copied: git's config includes " + s.Value
			return gapIn(subject, verify.Repository, problem, repair), nil
		}
	}
	return nil, nil
}

func (Global) command(dir string) string {
	if dir == everywhere {
		return "guard install --global"
	}
	return "guard install --global " + text.Quote(dir)
}
