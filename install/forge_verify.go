package install

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/shim"
	"guard.example/guard/internal/text"
)

// Verify tries the hooks in a new repository, and in one of each kind among those that exist.
// The forge's own hook is a large program that takes a hundred times as long to start as git does.
func (f Forge) Verify(ctx context.Context) (Coverage, error) {
	g, err := f.Instance.Git(ctx, f.Git.Env)
	if err != nil {
		return nil, err
	}
	repositories, err := f.Instance.Repositories()
	if err != nil {
		return nil, err
	}
	t := tree{git: g.Permitted(), release: g.Release}
	dirs := make([]string, len(repositories))
	for i, r := range repositories {
		dirs[i] = resolve(r.Dir)
	}
	ownTemplate := namesGuard(templateKey, g.Config.Value(templateKey))
	future, err := f.verifyFuture(ctx, t, ownTemplate && ignoresTemplate(dirs))
	if err != nil {
		return nil, err
	}
	kinds := kinds{examine: f.examine, tried: map[kind]*trial{}}
	present, err := f.verifyEach(ctx, dirs, func(dir string) (Coverage, error) {
		repo, err := t.open(ctx, dir)
		if err != nil {
			return nil, err
		}
		return kinds.verify(ctx, repo)
	})
	return append(future, present...), err
}

func (f Forge) repair() string { return "guard install --forge " + text.Quote(f.Instance.AppINI) }

// examine adds to a server's checks, and names the repairs that install --forge does not make.
func (f Forge) examine(ctx context.Context, repo *git.Repo) (Coverage, error) {
	coverage, err := examine(ctx, repo, serverRole, f.repair())
	for _, check := range coverage.Gaps() {
		key := map[Aspect]string{reflogsAspect: reflogsKey, pushOptionsAspect: pushOptionsKey}[check.Aspect]
		if own := overrides(repo.Config, check.Aspect); len(own) > 0 {
			check.Gap.Repair = fmt.Sprintf("remove %s from %s, and run %s", strings.Join(own, ", "), filepath.Join(repo.CommonDir, "config"), f.repair())
		} else if key != "" {
			check.Gap.Repair = fmt.Sprintf("set %s = true under [git.config] in %s, and restart the forge", key, f.Instance.AppINI)
		}
	}
	check := Check{Subject: place(repo), Aspect: instanceAspect}
	if !slices.Contains(repo.Config.Values(settingsKey), f.Instance.Settings()) {
		check.Gap = &Gap{Problem: f.Instance.Settings() + " is not read: " + settingsKey + " does not name it", Repair: f.repair()}
	}
	return append(coverage, check), err
}

const instanceAspect Aspect = "instance"

// overrides returns the keys of a repository's own config that bear on an aspect.
func overrides(config git.Config, aspect Aspect) (keys []string) {
	prefixes := map[Aspect][]string{expiryAspect: {"gc."}, reflogsAspect: {reflogsKey}, pushOptionsAspect: {pushOptionsKey}}
	for _, hook := range serverRole.hooks() {
		prefixes[Aspect(hook.Event())] = []string{hooksPathKey, hookKey(hook, ""), "hook." + hook.Event() + "."}
	}
	for _, s := range config {
		if s.Scope == git.LocalScope && slices.ContainsFunc(prefixes[aspect], func(prefix string) bool { return strings.HasPrefix(s.Key, prefix) }) {
			keys = with(keys, s.Key)
		}
	}
	return keys
}

// verifyFuture makes a repository for a moment, among the others: their file system may run nothing.
func (f Forge) verifyFuture(ctx context.Context, t tree, noTemplate bool) (Coverage, error) {
	parent := resolve(f.Instance.Root)
	if _, err := os.Stat(parent); err != nil { // A new forge has no root yet.
		parent = filepath.Dir(parent)
	}
	scratch, err := os.MkdirTemp(parent, ".guard-verify-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	args := []string{"init", "--quiet", "--bare"}
	if noTemplate {
		args = append(args, "--template=")
	}
	if _, err := t.git.In(scratch).Run(ctx, args...); err != nil {
		return nil, err
	}
	// The forge would now replace the template's pre-receive with a dispatcher, and only the drop-in would count.
	folder := filepath.Join(scratch, "hooks")
	dispatcher := filepath.Join(folder, shim.PreReceive.Event())
	if err := errors.Join(os.RemoveAll(dispatcher), os.Rename(dropInPath(folder), dispatcher)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	repo, err := t.open(ctx, scratch)
	if err != nil {
		return nil, err
	}
	coverage, err := f.examine(ctx, repo)
	for _, check := range coverage.Gaps() {
		if noTemplate && (check.Aspect == Aspect(shim.PreReceive.Event()) || check.Aspect == Aspect(shim.ServerTransaction.Event())) {
			check.Gap.Problem = "the forge made its newest repository without git's template, so new ones get no hooks"
			check.Gap.Repair = fmt.Sprintf("upgrade to git %s or Forgejo 16, and run %s; until then run it after each new repository", git.ConfigHooks, f.repair())
		}
	}
	return coverage.moved(scratch, "new repositories", filepath.Join(f.Instance.Root, "OWNER/NAME.git")), err
}
