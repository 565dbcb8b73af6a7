package forge

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"guard.example/guard/internal/fspath"
	"guard.example/guard/internal/git"
)

// A copy of a forge goes on naming the original in four places: app.ini until the admin corrects it, the marker until
// guard is installed, and the forge's own hooks and core.hooksPath until the forge starts.

// ErrCopied means that a repository's marker does not lead to the forge that the repository is in.
var ErrCopied = errors.New("guard cannot find this repository's forge; " +
	"if that was copied or moved, run guard install --forge with its app.ini")

// Marked returns the app.ini that guard was last installed with, or "" if there is none.
func (i *Instance) Marked() string { return readMarker(i.MarkerPath()) }

func readMarker(path string) string {
	appINI, _ := os.ReadFile(path) // Whoever installs reports a marker that cannot be read.
	return strings.TrimSuffix(string(appINI), "\n")
}

// SharedError says that two app.ini files name one directory.
type SharedError struct{ AppINI, Other, Dir string }

// Problem and Repair are the two halves of the message.
func (e *SharedError) Problem() string {
	return fmt.Sprintf("%s leads to %s, which belongs to the forge of %s", e.AppINI, e.Dir, e.Other)
}

// Repair says what the admin has to do, since guard never writes an app.ini.
func (e *SharedError) Repair() string {
	return "correct WORK_PATH and the other paths in the app.ini that is a copy, or rename the one that is no longer in use"
}

func (e *SharedError) Error() string { return e.Problem() + "; " + e.Repair() }

// CheckAlone fails with a SharedError if the instance's directories are those of another app.ini.
func (i *Instance) CheckAlone(env git.Env) error {
	candidates := []string{i.Marked()}
	for _, dir := range [...]string{i.Root, i.Home} {
		for original, own := range fspath.Counterparts(i.AppINI, dir) {
			if fspath.Distinct(own, dir) {
				candidates = append(candidates, original)
			}
		}
	}
	for _, appINI := range candidates {
		if !fspath.Distinct(appINI, i.AppINI) {
			continue
		}
		switch other, err := Find(appINI, env); {
		case err != nil: // It leads nowhere, so no forge runs on it.
		case fspath.Same(other.Root, i.Root):
			return &SharedError{AppINI: i.AppINI, Other: appINI, Dir: i.Root}
		case fspath.Same(other.Home, i.Home):
			return &SharedError{AppINI: i.AppINI, Other: appINI, Dir: i.Home}
		}
	}
	return nil
}

const hooksPathKey = "core.hookspath"

// asStarted returns the git as it will be once the forge has started. Forgejo 16 then points core.hooksPath at its
// git home, wherever that has gone.
func (i *Instance) asStarted(g Git) Git {
	central := filepath.Join(i.Home, "hooks")
	named := g.Config.Value(hooksPathKey)
	dispatches := func(dir string) bool { return Dispatches(filepath.Join(dir, "pre-receive")) }
	if dispatches(central) && filepath.IsAbs(named) && filepath.Base(named) == "hooks" &&
		!fspath.Same(named, central) && (missing(named) || dispatches(named)) {
		g.Git = g.Configured(hooksPathKey + "=" + central)
		g.Config = append(g.Config, git.Setting{Scope: git.CommandScope, Key: hooksPathKey, Value: central})
	}
	return g
}

var configOption = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`--config[= ]["']?(.+?)["']? post-receive`)
})

// checkPostReceive fails if the forge's own hook would report to another forge.
func (g Git) checkPostReceive(r Repository) error {
	path := filepath.Join(fspath.Abs(r.Dir, cmp.Or(g.Config.Value(hooksPathKey), "hooks")), "post-receive.d", "gitea")
	hook, _ := os.ReadFile(path) // Running it will say what is wrong.
	if match := configOption().FindSubmatch(hook); match != nil && fspath.Distinct(string(match[1]), g.appINI) {
		return fmt.Errorf("%s reports to the forge of %s until this one has started", path, match[1])
	}
	return nil
}
