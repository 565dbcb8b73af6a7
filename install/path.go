package install

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// resolve follows the links in an absolute path, as far as it exists.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	return path
}

// existingFolder turns a folder that the user named into its real, absolute path.
func existingFolder(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	folder, err := os.OpenRoot(path)
	if err != nil {
		return "", err
	}
	return resolve(path), folder.Close()
}

// within reports whether path is one of the folders, or lies under one.
func within(path string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool {
		return strings.HasPrefix(path+"/", strings.TrimSuffix(folder, "/")+"/")
	})
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		return false
	}
	second, err := os.Stat(b)
	return err == nil && os.SameFile(first, second)
}

// with adds paths to a sorted set.
func with(set []string, paths ...string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(set, paths))))
}

// without returns the members of a set that are not among paths.
func without(set []string, paths ...string) []string {
	return slices.DeleteFunc(slices.Clone(set), func(path string) bool { return slices.Contains(paths, path) })
}
