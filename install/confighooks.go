package install

import (
	"path/filepath"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/shim"
	"guard.example/guard/internal/text"
)

// scriptsName is the directory of the scripts that config hooks read. No ref can change without them, so they are not
// in guard/ or hooks/, which people clear out.
const scriptsName = "guard-hooks"

// A config hook reads its script into the shell that git has started anyway, which saves a process. It then calls the
// function that the script defines, so that a missing or empty script is a refusal.
//
// Commands hold no double quote, backslash, semicolon or number sign: see quoteConfig. That is why inRepository turns
// globs and word splitting off, where a script would quote. Both commands are followed by the name of the event.
const inRepository = `set -f && IFS= dir=${GIT_COMMON_DIR:-${GIT_DIR:-.git}} && test ! -f $dir/commondir || dir=$dir/../.. && . $dir/` + scriptsName + "/"

func (d *draft) atFixedPath() string { return ". " + text.Quote(d.scripts) + "/" }

// configHooks declares the scripts of the role's config hooks, and returns the settings that read them.
func (d *draft) configHooks(source, binary string, seen git.Config) []setting {
	var settings []setting
	for _, hook := range d.wants.Role.hooks() {
		event := hook.Event()
		path := filepath.Join(d.scripts, event)
		if f := d.read(path); f.isEditedShim() {
			d.setAside(d.scripts, event, f, "guard's hook had been edited")
		}
		d.write(path, event+" hook", sealed(openFunction+"unset IFS; set +f\n"+hook.Script(binary)+"}\n"), 0o644)
		d.wantedScripts = append(d.wantedScripts, path)
		settings = append(settings,
			setting{key: hookKey(hook, "command"), value: source + event + " && guard_hook"},
			setting{key: hookKey(hook, "event"), value: event},
			setting{key: hookKey(hook, "enabled"), value: "true", redundant: !switchedOff(seen, hookKey(hook, "enabled"))},
		)
	}
	return settings
}

// withdrawScripts removes the scripts that no config hook reads any more.
func (d *draft) withdrawScripts() {
	if d.scripts == "" {
		return
	}
	for _, hook := range [...]shim.Hook{shim.PrePush, shim.PreReceive, shim.CloneTransaction} {
		for _, path := range without([]string{filepath.Join(d.scripts, hook.Event())}, d.wantedScripts...) {
			if f := d.read(path); f.isEditedShim() {
				d.setAside(d.scripts, hook.Event(), f, "guard's hook had been edited")
			}
			d.remove(path, "guard's "+hook.Event()+" hook")
		}
	}
	d.removeEmpty([]string{d.scripts})
}
