package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/state"
)

// Global is all of a user's clones, present and future.
type Global struct {
	Host
	// Under, if set, is the folder whose clones are meant.
	Under string
}

// everywhere is the folder that a global install without one covers.
const everywhere = "/"

// includedFile holds the hooks of a global install that covers only some folders.
const includedFile = "gitconfig"

// Install plans config hooks in the user's git config. The other ways to reach every clone will not do:
// core.hooksPath switches off each repository's own hooks, and a template misses the clones that exist.
func (g Global) Install(ctx context.Context) (*Plan, error) {
	release, err := g.Git.Version(ctx)
	if err != nil {
		return nil, err
	}
	if !release.AtLeast(git.ConfigHooks) {
		return nil, fmt.Errorf("a global install needs git %s or newer, and this is %s; run guard install in each clone", git.ConfigHooks, release)
	}
	folder, err := g.folder()
	if err != nil {
		return nil, err
	}
	if err := unix.Access(folder, unix.W_OK); err != nil && folder != everywhere {
		return nil, fmt.Errorf("cannot try the hooks on a new clone in %s: %w", folder, err)
	}
	plan, err := g.plan(ctx, func(d *draft) []string { return with(d.had.Serves, folder) })
	if err == nil {
		plan.confirm = func(ctx context.Context) (Coverage, error) { return g.verifyFuture(ctx, folder) }
	}
	return plan, err
}

// Uninstall plans to take back the install for one folder, or without a folder every global install.
func (g Global) Uninstall(ctx context.Context) (*Plan, error) {
	if g.Under == "" {
		return g.plan(ctx, func(*draft) []string { return nil })
	}
	folder, err := filepath.Abs(g.Under) // It may be gone by now.
	if err != nil {
		return nil, err
	}
	folder = resolve(folder)
	return g.plan(ctx, func(d *draft) []string {
		rest := without(d.had.Serves, folder)
		if within(folder, rest...) {
			d.note("a wider global install still guards the clones under " + folder)
		}
		return rest
	})
}

func (g Global) folder() (string, error) {
	folder, err := existingFolder(cmp.Or(g.Under, everywhere))
	if strings.Contains(folder, "\n") {
		return "", fmt.Errorf("git's config cannot name %q, which has a line break", folder)
	}
	return folder, err
}

// plan covers the folders that choose returns.
func (g Global) plan(ctx context.Context, choose func(*draft) []string) (*Plan, error) {
	configFile, home, err := g.files()
	if err != nil {
		return nil, err
	}
	d := newDraft(configFile, home, cloneRole)
	d.scripts = home.Path("hooks")
	included := home.Path(includedFile)
	d.had.Configs = with(d.had.Configs, configFile, included)
	if d.wants.Serves = choose(d); len(d.wants.Serves) > 0 {
		if err := g.declare(ctx, d, configFile, included); err != nil {
			return nil, err
		}
	}
	change, err := d.finish()
	plan := &Plan{Target: configFile, host: g.Host}
	plan.then(change)
	return plan, err
}

func (g Global) declare(ctx context.Context, d *draft, configFile, included string) error {
	binary, err := g.binary(cloneRole)
	if err != nil {
		return err
	}
	seen, err := g.userConfig(ctx)
	if err != nil {
		return err
	}
	hooks := append(d.configHooks(d.atFixedPath(), binary, seen), setting{key: reflogsKey, value: "true", redundant: seen.Bool(reflogsKey)})
	settings := expirySettings(seen)
	if slices.Contains(d.wants.Serves, everywhere) {
		settings = append(settings, hooks...)
	} else {
		d.configure(included, nil, hooks...)
		for _, folder := range d.wants.Serves {
			settings = append(settings, setting{key: "includeIf.gitdir:" + globEscapes.Replace(folder) + "/.path", value: included})
		}
	}
	d.configure(configFile, seen, settings...)
	return nil
}

// userConfig reads the config that holds outside any repository.
func (g Global) userConfig(ctx context.Context) (git.Config, error) {
	return g.Git.In(everywhere).With("GIT_DIR=" + os.DevNull).ReadConfig(ctx)
}

var globEscapes = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)

// files returns the file that git config --global writes, and guard's folder in the user's config directory.
func (g Global) files() (configFile string, home state.Dir, err error) {
	env := g.Git.Env
	if !filepath.IsAbs(env.Value("HOME")) {
		return "", "", errors.New("cannot find the global git config: HOME is not set")
	}
	configDir := resolve(cmp.Or(env.Value("XDG_CONFIG_HOME"), filepath.Join(env.Value("HOME"), ".config")))
	configFile = filepath.Join(env.Value("HOME"), ".gitconfig")
	if _, err := os.Stat(configFile); err != nil {
		if _, err := os.Stat(filepath.Join(configDir, "git", "config")); err == nil {
			configFile = filepath.Join(configDir, "git", "config")
		}
	}
	configFile, err = filepath.Abs(cmp.Or(env.Value("GIT_CONFIG_GLOBAL"), configFile))
	return resolve(configFile), state.In(configDir), err
}
