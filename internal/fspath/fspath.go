// Package fspath answers questions about the paths of files: where they lead, and how they lie to each other.
package fspath

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Exists reports whether path leads to anything that can be looked at.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Resolve follows the links in an absolute path, as far as it exists.
func Resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Resolve(parent), filepath.Base(path))
	}
	return path
}

// Abs makes a path absolute, if it is relative to base.
func Abs(base, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}

// Within reports whether path is one of the directories, or lies under one.
func Within(path string, dirs ...string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool {
		return strings.HasPrefix(path+"/", strings.TrimSuffix(dir, "/")+"/")
	})
}

// Same reports whether both paths lead to the same thing.
func Same(a, b string) bool {
	same, found := compare(a, b)
	return found && same
}

// Distinct reports whether both paths lead to something, and not to the same thing.
func Distinct(a, b string) bool {
	same, found := compare(a, b)
	return found && !same
}

func compare(a, b string) (same, found bool) {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return os.SameFile(first, second), errFirst == nil && errSecond == nil
}
