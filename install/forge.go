package install

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"guard.example/guard/install/internal/gitconfig"
	"guard.example/guard/install/internal/hookdir"
	"guard.example/guard/install/internal/repos"
	"guard.example/guard/install/internal/verify"
	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/forge"
	"guard.example/guard/internal/fspath"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/shim"
	"guard.example/guard/internal/state"
	"guard.example/guard/internal/text"
)

// Forge is a Gitea or Forgejo instance, later repositories included. The process must run as the forge's user.
type Forge struct {
	Host
	Instance *forge.Instance
}

// Install plans the widest mechanism that the forge's git offers, and withdraws any other, so that guard runs once.
func (f Forge) Install(ctx context.Context) (*Plan, error) {
	binary, err := f.binary(shim.Server)
	if err != nil {
		return nil, fmt.Errorf("%w, as far as the forge's user can see; %s", err, publicPlace)
	}
	// The hooks fail closed: with a binary that they cannot start, nobody could push.
	if err := unix.Access(binary, unix.X_OK); err != nil {
		return nil, fmt.Errorf("the forge's user cannot run %s: %w; %s", binary, err, publicPlace)
	}
	g, err := f.Instance.Git(ctx, f.Git.Env)
	if err != nil {
		return nil, err
	}
	b := f.newChange()
	f.leaveToOriginals(b)
	b.Write(f.Instance.MarkerPath(), "leads guard restore to app.ini", f.Instance.AppINI+"\n", 0o644)
	// No config may name the instance's file yet, but it has the name of a repository's own.
	b.noteSettings(ctx, &git.Repo{Git: g.Git, CommonDir: filepath.Dir(f.Instance.Settings()), Config: g.Config})
	inEach := f.declare(b, g, binary)
	opener := repos.Opener{Git: g.Git, Release: g.Release}
	return f.plan(ctx, b, f.Verify, func(b *changeBuilder, hooks string) {
		// A repository that git cannot open still gets its hooks, and verify then names it.
		if repo, err := opener.Open(ctx, b.base()); err == nil {
			b.repairKeeping(repo)
			b.noteSettings(ctx, repo)
		}
		inEach(b, hooks)
	})
}

// Uninstall plans to take back what Install did, in the repositories that the forge has made since as well.
func (f Forge) Uninstall(ctx context.Context) (*Plan, error) {
	b := f.newChange()
	f.leaveToOriginals(b)
	b.Remove(f.Instance.MarkerPath(), "leads guard restore to app.ini")
	return f.plan(ctx, b, nil, withdraw)
}

// guardedForge returns the guarded forge that a repository belongs to, or nil. Any other target goes by the admin's git
// and its config, not by the forge's. It would find gaps where there are none, and take out the hooks that the forge runs.
func (h Host) guardedForge(dir string) *forge.Instance {
	if !forge.Holds(dir) {
		return nil
	}
	instance, _ := forge.Of(dir, h.Git.Env) // A backup has the marker too, and may be served in any way.
	return instance
}

func belongsToForge(dir string, instance *forge.Instance) error {
	return fmt.Errorf("%s %s", dir, useForge(instance))
}

func useForge(instance *forge.Instance) string {
	return "belongs to a forge, which is guarded as a whole; use --forge " + text.Quote(instance.AppINI)
}

// newChange starts the change to the instance, whose record and log are in the forge's git home.
func (f Forge) newChange() *changeBuilder {
	return newLoggedChange(f.Instance.AppINI, fspath.Resolve(f.Instance.Home), f.Instance.GitConfig(), shim.Server)
}

// plan puts the instance first, so that a repository made meanwhile already takes after it.
func (f Forge) plan(ctx context.Context, instance *changeBuilder, confirm confirmation, inEach declaration) (*Plan, error) {
	first, err := instance.finish()
	if err != nil {
		return nil, err
	}
	repositories, err := f.Instance.Repositories()
	if err != nil {
		return nil, err
	}
	changes := make([]Change, len(repositories))
	err = f.each(ctx, len(changes), func(i int) (err error) {
		dir := fspath.Resolve(repositories[i].Dir)
		b := newLoggedChange(dir, dir, filepath.Join(dir, "config"), shim.Server)
		hooks := filepath.Join(dir, "hooks")
		// What the template has put there has no record.
		b.had.Hooks = with(b.had.Hooks, hooks)
		b.had.DropIns = with(b.had.DropIns, hookdir.DropInPath(hooks))
		b.foreign = instance.foreign
		inEach(b, hooks)
		changes[i], err = b.finish()
		changes[i].surface = first.surface // An install takes a repository's own hooks out once the instance has some for all.
		return err
	})
	return f.newPlan(f.Instance.AppINI, confirm, []Change{first}, changes), err
}

// Verify tries the hooks in a new repository, and in those that exist.
func (f Forge) Verify(ctx context.Context) (Coverage, error) {
	if gap := f.verifyAlone(); gap != nil {
		return gap, nil
	}
	g, err := f.Instance.Git(ctx, f.Git.Env)
	if err != nil {
		return nil, err
	}
	repositories, err := f.Instance.Repositories()
	if err != nil {
		return nil, err
	}
	verifier := verify.Forge{Instance: f.Instance, Opener: repos.Opener{Git: g.Unrestricted(), Release: g.Release}}
	dirs := make([]string, len(repositories))
	for i, r := range repositories {
		dirs[i] = fspath.Resolve(r.Dir)
	}
	ownTemplate := gitconfig.NamesGuard(gitconfig.TemplateKey, g.Config.Value(gitconfig.TemplateKey))
	stale := f.verifyOwnFiles(g.Config)
	future, err := verifier.NewRepo(ctx, ownTemplate && ignoresTemplate(dirs))
	if err != nil {
		return stale, err // Without the scripts that it names, git makes no repository.
	}
	present, err := f.verifyEach(ctx, dirs, func(dir string) (Coverage, error) {
		report, err := verifier.Repo(ctx, dir)
		return coverageOf(dir, report), err
	})
	return slices.Concat(stale, coverageOf("new repositories", future), present), err
}

// declaration says what a repository's hooks directory should hold.
type declaration func(b *changeBuilder, dir string)

// withdraw declares nothing, which takes out whatever guard has there.
func withdraw(*changeBuilder, string) {}

// declare chooses the mechanism, declares the instance's part of it, and returns each repository's.
func (f Forge) declare(b *changeBuilder, g forge.Git, binary string) (inEach declaration) {
	// A starting forge sets each key of [git.config] whose last value differs, and dies if the key then has two.
	// So guard's value stands before an admin's, and no other key gets a second one.
	others := without(g.Config.Values(gitconfig.SettingsKey), f.Instance.Settings())
	settingsFile := gitconfig.Setting{Key: gitconfig.SettingsKey, Value: f.Instance.Settings(), First: len(others) > 0}
	settings := append(gitconfig.Expiry(g.Config), settingsFile)
	inEach = withdraw
	if g.Release.AtLeast(git.ConfigHooks) {
		for _, hook := range shim.Server.Hooks() {
			if key := hook.ConfigKey("enabled"); gitconfig.SwitchedOff(g.Config, key) {
				b.Fail(f.settingError(key, "is false"))
			}
		}
		settings = append(settings, b.wantScripts(binary, b.hookDir(b.scriptsDir).Command, g.Config)...)
	} else if dir := f.configuredDir(b, g.Config, gitconfig.HooksPathKey); dir == "" {
		settings = append(settings, f.template(b, g.Config, binary)...)
		inEach = func(b *changeBuilder, dir string) {
			b.wants.NoTemplate = b.madeWithoutTemplate()
			b.wantDropIn(dir, binary)
		}
	} else if hasDispatcher(dir) {
		b.wantDropIn(dir, binary) // Forgejo 16
	} else {
		b.wantShims(dir, binary)
	}
	b.wantConfig(f.Instance.GitConfig(), g.Config, settings...)
	return inEach
}

// hasDispatcher reports whether the pre-receive of a hooks directory is a forge's.
func hasDispatcher(dir string) bool {
	return forge.Dispatches(filepath.Join(dir, shim.PreReceive.Event()))
}

// template declares the hooks of later repositories: in the admin's template if there is one, or else in guard's own.
func (f Forge) template(b *changeBuilder, seen git.Config, binary string) []gitconfig.Setting {
	own := b.home.Path(gitconfig.TemplateName)
	// guard's template, wherever the forge was when that line was written, is no admin's.
	seen = slices.DeleteFunc(slices.Clone(seen), func(s git.Setting) bool { return gitconfig.NamesGuard(s.Key, s.Value) })
	if dir := f.configuredDir(b, seen, gitconfig.TemplateKey); dir != "" && dir != own {
		b.wantDropIn(fspath.Resolve(filepath.Join(dir, "hooks")), binary)
		return nil
	}
	b.wantDropIn(filepath.Join(own, "hooks"), binary)
	return []gitconfig.Setting{{Key: gitconfig.TemplateKey, Value: own}}
}

// configuredDir returns the real path that a key of the forge's git config holds, or "" if the key is not set.
func (f Forge) configuredDir(b *changeBuilder, seen git.Config, key string) string {
	path := seen.Value(key)
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
		path = filepath.Join(f.Instance.Home, rest)
	}
	if filepath.IsAbs(path) {
		if !fspath.Exists(path) && !fspath.Within(fspath.Resolve(path), b.own...) { // The forge may have moved away from there.
			b.Fail(f.settingError(key, "names "+path+", which does not exist"))
		}
		return fspath.Resolve(path)
	}
	if len(seen.Values(key)) > 0 {
		b.Fail(f.settingError(key, "is no absolute path"))
	}
	return ""
}

// settingError names both places of a setting: the forge copies [git.config] into its git config, and removes nothing.
func (f Forge) settingError(key, problem string) error {
	return fmt.Errorf("%s %s; change it in %s, and under [git.config] in %s if it is there",
		key, problem, f.Instance.GitConfig(), f.Instance.AppINI)
}

// Some releases of Forgejo pass an empty --template to git init. Nothing that guard can read names the forge's release,
// so it goes by the repositories that the forge has made.

// madeWithoutTemplate reports whether a forge's repository has neither a file of git's template nor one of guard's.
// install goes on to add guard's, and so notes the answer in the record. Of the files of guard's template, an uninstall
// leaves no trace but its line in the log.
func (b *changeBuilder) madeWithoutTemplate() bool {
	hooks := filepath.Join(b.base(), "hooks")
	return b.had.NoTemplate || hasDispatcher(hooks) && !fspath.Exists(audit.Path(b.home)) &&
		!b.Read(filepath.Join(b.base(), "description")).Exists && !b.Read(hookdir.DropInPath(hooks)).Exists &&
		!b.Read(filepath.Join(hooks, shim.ServerTransaction.Event())).Exists
}

// ignoresTemplate reports whether the forge's newest repository was made without a template.
func ignoresTemplate(dirs []string) bool {
	newest, made := "", time.Time{}
	for _, dir := range dirs {
		if head, err := os.Stat(filepath.Join(dir, "HEAD")); err == nil && head.ModTime().After(made) {
			newest, made = dir, head.ModTime()
		}
	}
	return newest != "" && newChange(newest, state.In(newest), shim.Server).madeWithoutTemplate()
}
