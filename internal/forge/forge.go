// Package forge finds its way around a Gitea or Forgejo instance as the forge itself does, starting from app.ini.
// It reads no database and holds no credentials.
package forge

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"guard.example/guard/internal/git"
)

// Instance is where a forge keeps things. Its paths are absolute.
type Instance struct {
	AppINI string
	// Root holds the repositories, as OWNER/NAME.git.
	Root string
	// Home is the HOME of the forge's git.
	Home string

	workPath string
	// gitPath is [git] PATH as written: a path, a name to look up, or empty.
	gitPath string
}

// Find reads app.ini. The admin's environment stands in for the forge's, which guard cannot see.
func Find(appINI string, env git.Env) (*Instance, error) {
	settings, err := readSettings(appINI)
	if err != nil {
		return nil, err
	}
	var roots, configs []string
	for _, workPath := range settings.workPaths(env) {
		roots = append(roots, settings.roots(workPath, env)...)
		found := settings.likelyRoots(workPath, env)
		if len(found) == 0 {
			continue
		}
		if len(found) > 1 {
			return nil, fmt.Errorf("%s does not say whether the repositories are in %s; set [repository] ROOT",
				settings.file, strings.Join(found, " or in "))
		}
		// Any file leads to the default root, where there would be nothing to guard and no gap to find.
		if !settings.hasForgeKeys && unused(found[0]) {
			return nil, fmt.Errorf("%s has none of a forge's settings, and no repository is in %s; name the forge's app.ini", settings.file, found[0])
		}
		i := &Instance{AppINI: settings.file, Root: found[0], Home: settings.home(workPath), workPath: workPath, gitPath: settings.gitPath}
		// The forge writes this file when it starts, so it confirms a work path that was only guessed.
		if !missing(i.GitConfig()) {
			return i, nil
		}
		configs = append(configs, i.GitConfig())
	}
	if len(configs) > 0 {
		return nil, fmt.Errorf("%s leads to no git config of the forge's; tried:%s\nstart the forge once, or set WORK_PATH there",
			settings.file, listed(configs))
	}
	return nil, fmt.Errorf("%s leads to no repository root; tried:%s\n"+
		"start the forge once and make a repository, or set WORK_PATH or [repository] ROOT there; if it runs in a container, run guard inside that",
		settings.file, listed(roots))
}

// likelyRoots returns the roots that hold anything, or else those that exist, or else the one that is yet to be made.
func (s settings) likelyRoots(workPath string, env git.Env) []string {
	roots := s.roots(workPath, env)
	for _, passOver := range [...]func(string) bool{unused, missing} {
		if found := slices.DeleteFunc(slices.Clone(roots), passOver); len(found) > 0 {
			return found
		}
	}
	// A new forge has not made its root yet. Anywhere but beside the git home, the cause may be a disk that is not mounted.
	if home := s.home(workPath); filepath.Dir(roots[0]) == filepath.Dir(home) && !missing(home) {
		return roots[:1]
	}
	return nil
}

// unused reports whether a root is missing or has no owners. guard may have made it, for the wrong flavour of forge.
func unused(root string) bool {
	entries, err := os.ReadDir(root)
	return missing(root) || err == nil && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() != markerName })
}

func listed(paths []string) string {
	return "\n  " + strings.Join(slices.Compact(slices.Sorted(slices.Values(paths))), "\n  ")
}

// GitConfig returns the global config file of the forge's git. An edit to it applies at once and survives a restart.
func (i *Instance) GitConfig() string { return filepath.Join(i.Home, ".gitconfig") }

// Settings returns guard's settings file for the instance, which need not exist.
func (i *Instance) Settings() string { return filepath.Join(filepath.Dir(i.AppINI), "guard.toml") }

// missing reports whether nothing is at path. Lack of permission is left to whoever reads it.
func missing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
