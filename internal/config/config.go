// Package config reads guard's settings. It is the only user of koanf.
//
// Settings only add protection, so files add up and none overrules another.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// Settings is what all the files that apply say together.
type Settings struct {
	// Patterns match the full names of the protected refs.
	Patterns []string
	// Withheld lists the proofs that some file does not accept.
	Withheld []proof.Proof
	// Help is the line that a server's refusals carry. That of the last file to have one counts.
	Help string
	// Warning names the first pattern that protects nothing. Files with such a pattern have always opened, so it is no error.
	Warning string
}

// Protects reports whether a pattern matches the ref, or a directory that it is in.
func (s Settings) Protects(name proof.RefName) bool {
	return slices.ContainsFunc(s.Patterns, func(pattern string) bool {
		return doublestar.MatchUnvalidated(pattern, string(name)) || doublestar.MatchUnvalidated(pattern+"/**", string(name))
	})
}

// ForClone reads the user's file, and then .guard.toml in the work tree.
func ForClone(repo *git.Repo) (Settings, error) {
	var paths []string
	// Both are read, so that setting a variable takes no protection away.
	for _, dir := range [...]string{filepath.Join(repo.Env.Value("HOME"), ".config"), repo.Env.Value("XDG_CONFIG_HOME")} {
		if filepath.IsAbs(dir) {
			paths = append(paths, filepath.Join(dir, "guard", "config.toml"))
		}
	}
	for _, dir := range repo.PossibleWorkTrees() {
		if dir != "" {
			paths = append(paths, filepath.Join(dir, ".guard.toml"))
		}
	}
	return load(slices.Compact(paths), 0)
}

// ServerFiles returns the machine's file, those that the git setting guard.settings names, and then guard.toml in the
// git directory. None of them is content that a push can change.
func ServerFiles(repo *git.Repo) []string {
	named := repo.Config.Stored().Values("guard.settings")
	return slices.Concat([]string{"/etc/guard/config.toml"}, named, []string{filepath.Join(repo.CommonDir, "guard.toml")})
}

// ForServer reads the ServerFiles.
func ForServer(repo *git.Repo) (Settings, error) {
	for _, path := range repo.Config.Stored().Values("guard.settings") {
		if !filepath.IsAbs(path) {
			return Settings{}, fmt.Errorf("guard.settings in git's config must be an absolute path, not %q", path)
		}
	}
	const writableByAll = 0o002
	return load(ServerFiles(repo), writableByAll)
}

func load(paths []string, forbidden fs.FileMode) (Settings, error) {
	var all Settings
	for _, path := range paths {
		content, err := read(path, forbidden)
		if isAbsent(err) {
			continue
		}
		if err != nil {
			return Settings{}, err
		}
		settings, err := parse(content)
		if err != nil {
			return Settings{}, fmt.Errorf("%s:%w", path, err)
		}
		all.Patterns, all.Withheld = append(all.Patterns, settings.Patterns...), append(all.Withheld, settings.Withheld...)
		all.Help = cmp.Or(settings.Help, all.Help)
		if all.Warning == "" && settings.Warning != "" {
			all.Warning = path + ":" + settings.Warning
		}
	}
	return all, nil
}

const maxFileSize = 1 << 20

// read is wary, because a work tree can link its file to a pipe or a device.
func read(path string, forbidden fs.FileMode) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, cmp.Or(brokenLink(path), brokenLink(filepath.Dir(path)), err)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a file", path)
	case info.Size() > maxFileSize:
		return nil, fmt.Errorf("%s is over the limit of %d MiB", path, maxFileSize>>20)
	case info.Mode()&forbidden != 0:
		return nil, fmt.Errorf("%s can be written by anyone", path)
	}
	return os.ReadFile(path)
}

// brokenLink tells settings that have gone missing from none, as when the dotfiles that held them have moved.
func brokenLink(path string) error {
	if target, err := os.Readlink(path); err == nil {
		if _, err := os.Stat(path); isAbsent(err) {
			return fmt.Errorf("%s is a link to %s, which does not exist", path, target)
		}
	}
	return nil
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
