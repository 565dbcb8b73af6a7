package install

import (
	"fmt"
	"path/filepath"
	"strings"

	"guard.example/guard/internal/forge"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/shim"
)

const (
	settingsKey = "guard.settings"
	templateKey = "init.templatedir"
	// templateName is guard's own template, and dropInName its hook among those that a dispatcher runs.
	templateName, dropInName = "template", "guard"
)

// declaration says what a repository's hooks folder should hold.
type declaration func(d *draft, folder string)

// withdraw declares nothing, which takes out whatever guard has there.
func withdraw(*draft, string) {}

// declare chooses the mechanism, declares the instance's part of it, and returns each repository's.
func (f Forge) declare(d *draft, g forge.Git, binary string) (inEach declaration) {
	// A starting forge sets each key of [git.config] whose last value differs, and dies if the key then has two.
	// So guard's value stands before an admin's, and no other key gets a second one.
	others := without(g.Config.Values(settingsKey), f.Instance.Settings())
	settings := append(expirySettings(g.Config), setting{key: settingsKey, value: f.Instance.Settings(), first: len(others) > 0})
	inEach = withdraw
	if g.Release.AtLeast(git.ConfigHooks) {
		for _, hook := range serverRole.hooks() {
			if key := hookKey(hook, "enabled"); switchedOff(g.Config, key) {
				d.fail(f.inTheWay(key, "is false"))
			}
		}
		settings = append(settings, d.configHooks(d.atFixedPath(), binary, g.Config)...)
	} else if folder := f.folder(d, g.Config, hooksPathKey); folder == "" {
		beside := func(d *draft, folder string) { d.besideDispatcher(folder, binary) }
		settings = append(settings, f.template(d, g.Config, beside)...)
		inEach = func(d *draft, folder string) {
			d.wants.NoTemplate = d.madeWithoutTemplate()
			beside(d, folder)
		}
	} else if forge.Dispatches(filepath.Join(folder, shim.PreReceive.Event())) {
		d.besideDispatcher(folder, binary) // Forgejo 16
	} else {
		d.hooks(folder, binary)
	}
	d.configure(f.Instance.GitConfig(), g.Config, settings...)
	return inEach
}

// template declares the hooks of later repositories: in the admin's template if there is one, or else in guard's own.
func (f Forge) template(d *draft, seen git.Config, hooks declaration) []setting {
	own := d.home.Path(templateName)
	if folder := f.folder(d, seen, templateKey); folder != "" && folder != own {
		hooks(d, resolve(filepath.Join(folder, "hooks")))
		return nil
	}
	hooks(d, filepath.Join(own, "hooks"))
	return []setting{{key: templateKey, value: own}}
}

// folder returns the real path that a key of the forge's git config holds, or "" if the key is not set.
func (f Forge) folder(d *draft, seen git.Config, key string) string {
	path := seen.Value(key)
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
		path = filepath.Join(f.Instance.Home, rest)
	}
	if filepath.IsAbs(path) {
		return resolve(path)
	}
	if len(seen.Values(key)) > 0 {
		d.fail(f.inTheWay(key, "is no absolute path"))
	}
	return ""
}

// inTheWay names both places of a setting: the forge copies [git.config] into its git config, and removes nothing.
func (f Forge) inTheWay(key, problem string) error {
	return fmt.Errorf("%s %s; change it in %s, and under [git.config] in %s if it is there", key, problem, f.Instance.GitConfig(), f.Instance.AppINI)
}

func dropInPath(folder string) string {
	return filepath.Join(folder, shim.PreReceive.Event()+".d", dropInName)
}

// besideDispatcher declares guard's hooks in a folder whose pre-receive is the forge's, which rewrites it at will.
func (d *draft) besideDispatcher(folder, binary string) {
	d.wants.Hooks = with(d.wants.Hooks, folder)
	d.dropIn(dropInPath(folder), shim.PreReceive, binary)
	d.placeShim(folder, shim.ServerTransaction, binary)
	event := shim.PreReceive.Event()
	path := filepath.Join(folder, event)
	switch f := d.read(path); {
	case f.isShim() && d.chainedHook(folder, event).exists: // install --server has been here.
		d.leaveAdded(folder, event, path, d.withdrawShim(folder, event, path))
	case f.isShim() || !f.exists:
		// A pull mirror has no dispatcher, even once it has become an ordinary repository. A shim stands in until
		// the forge writes one over it.
		d.placeShim(folder, shim.PreReceive, binary)
	}
	d.tendChained(folder)
}
