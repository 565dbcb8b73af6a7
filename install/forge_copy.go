package install

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"guard.example/guard/install/internal/gitconfig"
	"guard.example/guard/install/internal/hookdir"
	"guard.example/guard/install/internal/verify"
	"guard.example/guard/internal/forge"
	"guard.example/guard/internal/fspath"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/shim"
	"guard.example/guard/internal/state"
)

// originalsFile lists the app.ini of each forge that this one was copied from. Only the marker says so, and only until
// the first install or uninstall. So this file outlasts both.
const originalsFile = "originals"

// leaveToOriginals keeps a copy out of all that its original uses while that is guarded. They can share what lies in
// neither tree: a template in /etc, or an owner that is a link to another disk.
func (f Forge) leaveToOriginals(b *changeBuilder) {
	b.Fail(f.Instance.CheckAlone(f.Git.Env))
	path := b.home.Path(originalsFile)
	var originals []string
	for _, appINI := range with(strings.Split(b.Read(path).Data, "\n"), f.Instance.Marked()) {
		if !fspath.Distinct(appINI, f.Instance.AppINI) {
			continue
		}
		original, err := forge.Find(appINI, f.Git.Env)
		if err != nil || fspath.Same(original.Home, f.Instance.Home) {
			continue // No other forge runs on it.
		}
		originals = append(originals, appINI)
		places, err := placesOf(original)
		b.Fail(err)
		b.foreign = with(b.foreign, places...)
	}
	if len(originals) > 0 {
		b.Write(path, "the forges that this is a copy of", strings.Join(originals, "\n")+"\n", 0o644)
	}
}

// placesOf returns the real path of all that guard has written to for a forge.
func placesOf(instance *forge.Instance) ([]string, error) {
	home, root := fspath.Resolve(instance.Home), fspath.Resolve(instance.Root)
	installed := readRecord(state.In(home))
	if installed.Empty() {
		return nil, nil
	}
	places := slices.Concat([]string{home, root}, installed.Hooks, installed.Configs)
	repositories, err := instance.Repositories()
	for _, r := range repositories {
		for _, path := range [...]string{r.Dir, filepath.Join(r.Dir, "hooks")} {
			if path = fspath.Resolve(path); !fspath.Within(path, root) {
				places = append(places, path)
			}
		}
	}
	return places, err
}

// verifyAlone returns a gap if app.ini leads to another forge's directories, in which nothing must then be tried.
func (f Forge) verifyAlone() Coverage {
	if shared, ok := errors.AsType[*forge.SharedError](f.Instance.CheckAlone(f.Git.Env)); ok {
		return gapIn(f.Instance.AppINI, verify.Instance, shared.Problem(), shared.Repair())
	}
	return nil
}

// verifyOwnFiles returns a gap if the forge depends on files that were installed for another. The hooks answer for as
// long as those last.
func (f Forge) verifyOwnFiles(seen git.Config) Coverage {
	b := f.newChange()
	var stale string
	if marked := f.Instance.Marked(); fspath.Distinct(marked, f.Instance.AppINI) {
		stale = f.Instance.MarkerPath() + " names " + marked
	}
	dir := seen.Value(gitconfig.TemplateKey)
	if gitconfig.NamesGuard(gitconfig.TemplateKey, dir) && fspath.Distinct(dir, b.home.Path(gitconfig.TemplateName)) {
		stale = gitconfig.TemplateKey + " names " + dir
	}
	key := shim.PreReceive.ConfigKey("command")
	if command := seen.Value(key); hookdir.ReadsScript(command) && command != b.hookDir(b.scriptsDir).Command(shim.PreReceive.Event()) {
		stale = key + " reads a script outside " + b.scriptsDir
	}
	if stale == "" {
		return nil
	}
	problem := "guard was installed before the forge was copied or moved: " + stale
	return gapIn(f.Instance.AppINI, verify.Instance, problem, verify.ForgeRepair(f.Instance))
}
