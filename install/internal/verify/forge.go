package verify

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"guard.example/guard/install/internal/gitconfig"
	"guard.example/guard/install/internal/hookdir"
	"guard.example/guard/install/internal/repos"
	"guard.example/guard/internal/forge"
	"guard.example/guard/internal/fspath"
	"guard.example/guard/internal/fsplan"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/keep"
	"guard.example/guard/internal/shim"
	"guard.example/guard/internal/text"
)

// Forge checks the repositories of a forge, several at a time if need be.
type Forge struct {
	Instance *forge.Instance
	Opener   repos.Opener
	// firsts holds, for each fingerprint, a func() firstReport that checks the first repository with it, once.
	firsts sync.Map
}

type firstReport struct {
	dir    string
	report Report
	err    error
}

// Repo checks the repository in dir, or reuses the report on one with the same fingerprint: the forge's own hook is a
// large program that takes a hundred times as long to start as git does.
func (f *Forge) Repo(ctx context.Context, dir string) (Report, error) {
	repo, err := f.Opener.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	key, err := fingerprint(repo)
	if err != nil {
		return nil, err
	}
	once, _ := f.firsts.LoadOrStore(key, sync.OnceValue(func() firstReport {
		report, err := f.check(ctx, repo)
		return firstReport{dir, report, err}
	}))
	first := once.(func() firstReport)()
	if first.err != nil && first.dir != dir {
		return f.check(ctx, repo) // A held lock or a damaged ref says nothing about this one.
	}
	return first.report.replacePath(first.dir, dir), first.err
}

// NewRepo checks a repository that it makes for a moment, among the others: their file system may run nothing.
// noTemplate says that the forge makes its repositories without git's template.
func (f *Forge) NewRepo(ctx context.Context, noTemplate bool) (Report, error) {
	parent := fspath.Resolve(f.Instance.Root)
	if !fspath.Exists(parent) { // A new forge has no root yet.
		parent = filepath.Dir(parent)
	}
	options := []string{"--bare"}
	if noTemplate {
		options = append(options, "--template=")
	}
	return inNewRepository(ctx, f.Opener.Git, parent, options, func(scratch string) (Report, error) {
		// The forge would now replace the template's pre-receive with a dispatcher, and only the drop-in would count.
		dir := filepath.Join(scratch, "hooks")
		dispatcher := filepath.Join(dir, shim.PreReceive.Event())
		if err := os.RemoveAll(dispatcher); err != nil {
			return nil, err
		}
		if err := os.Rename(hookdir.DropInPath(dir), dispatcher); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		repo, err := f.Opener.Open(ctx, scratch)
		if err != nil {
			return nil, err
		}
		report, err := f.check(ctx, repo)
		if err != nil {
			return nil, err
		}
		for _, check := range report {
			isHook := check.Aspect == Aspect(shim.PreReceive.Event()) || check.Aspect == Aspect(shim.ServerTransaction.Event())
			if isHook && check.Gap != nil && noTemplate {
				check.Gap.Problem = "the forge made its newest repository without git's template, so new ones get no hooks"
				check.Gap.Repair = fmt.Sprintf("upgrade to git %s or Forgejo 16, and run %s; until then run it after each new repository",
					git.ConfigHooks, f.repair())
			}
		}
		return report.replacePath(scratch, filepath.Join(f.Instance.Root, "OWNER/NAME.git")), nil
	})
}

func (f *Forge) repair() string { return ForgeRepair(f.Instance) }

// ForgeRepair returns the command that installs guard on a forge.
func ForgeRepair(i *forge.Instance) string { return "guard install --forge " + text.Quote(i.AppINI) }

// check adds to a server's checks, and names the repairs that install --forge does not make.
func (f *Forge) check(ctx context.Context, repo *git.Repo) (Report, error) {
	report, err := Repo(ctx, repo, shim.Server, f.repair())
	if err != nil {
		return nil, err
	}
	for _, check := range report {
		if check.Gap == nil {
			continue
		}
		key := map[Aspect]string{Reflogs: gitconfig.ReflogsKey, PushOptions: gitconfig.PushOptionsKey}[check.Aspect]
		if own := overrides(repo.Config, check.Aspect); len(own) > 0 {
			check.Gap.Repair = fmt.Sprintf("remove %s from %s, and run %s",
				strings.Join(own, ", "), filepath.Join(repo.CommonDir, "config"), f.repair())
		} else if key != "" {
			check.Gap.Repair = fmt.Sprintf("set %s = true under [git.config] in %s, and restart the forge", key, f.Instance.AppINI)
		}
	}
	check := Check{Aspect: Instance}
	if !slices.Contains(repo.Config.Values(gitconfig.SettingsKey), f.Instance.Settings()) {
		problem := f.Instance.Settings() + " is not read: " + gitconfig.SettingsKey + " does not name it"
		check.Gap = &Gap{Problem: problem, Repair: f.repair()}
	}
	return append(report, check), nil
}

// overrides returns the keys of a repository's own config that bear on an aspect.
func overrides(config git.Config, aspect Aspect) (keys []string) {
	prefixes := map[Aspect][]string{Expiry: {"gc."}, Reflogs: {gitconfig.ReflogsKey}, PushOptions: {gitconfig.PushOptionsKey}}
	for _, hook := range shim.Server.Hooks() {
		prefixes[Aspect(hook.Event())] = []string{gitconfig.HooksPathKey, hook.ConfigKey(""), "hook." + hook.Event() + "."}
	}
	for _, s := range config.In(git.LocalScope) {
		if slices.ContainsFunc(prefixes[aspect], func(prefix string) bool { return strings.HasPrefix(s.Key, prefix) }) {
			keys = append(keys, s.Key)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(keys)))
}

// replacePath returns a copy of the report whose gaps name another directory.
func (r Report) replacePath(old, new string) Report {
	r = slices.Clone(r)
	for i, check := range r {
		if gap := check.Gap; gap != nil {
			r[i].Gap = &Gap{Problem: strings.ReplaceAll(gap.Problem, old, new), Repair: strings.ReplaceAll(gap.Repair, old, new)}
		}
	}
	return r
}

// fingerprint is a digest of all that git reads on its way to guard. Repositories with the same one answer a probe alike.
func fingerprint(repo *git.Repo) (string, error) {
	digest := sha256.New()
	for _, s := range repo.Config {
		// Every mirror has a remote of its own.
		if !strings.HasPrefix(s.Key, "remote.") {
			fmt.Fprintf(digest, "%q\n", s)
		}
	}
	// A relative hooks directory is another one for each repository, and so is whatever stops it from keeping tips.
	if dir := repo.Config.Value(gitconfig.HooksPathKey); dir != "" && !filepath.IsAbs(dir) || len(keep.Faults(repo)) > 0 {
		fmt.Fprintln(digest, repo.CommonDir)
	}
	names := []string{"hooks", "hooks" + hookdir.ChainedSuffix, shim.ScriptsDir, "guard.toml", string(keep.Ref) + ".lock"}
	for _, name := range names {
		if err := digestTree(digest, repo.CommonDir, name); err != nil {
			return "", err
		}
	}
	return string(digest.Sum(nil)), nil
}

// digestTree writes what a hook could find at a path of a repository, and under it.
func digestTree(digest io.Writer, dir, name string) error {
	path := filepath.Join(dir, name)
	f, err := fsplan.Read(path)
	if err != nil || !f.Exists {
		return err
	}
	if f.IsLink() {
		f.Data = fspath.Resolve(path)
	}
	// Only access knows of a mount that runs nothing.
	fmt.Fprintf(digest, "%q %v %v %d %s\n", name, f.Mode, unix.Access(path, unix.X_OK), len(f.Data), f.Data)
	if !f.Mode.IsDir() {
		return nil
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), hookdir.SampleSuffix) {
			err = errors.Join(err, digestTree(digest, dir, filepath.Join(name, entry.Name())))
		}
	}
	return err
}
