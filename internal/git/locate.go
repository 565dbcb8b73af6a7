package git

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard.example/guard/internal/fspath"
)

// This file serves a caller that runs too often to start git for what has not changed.

// Location is where a repository seems to be, by its files alone. git has yet to accept it.
type Location struct {
	// Top is the directory that holds .git, with its symbolic links resolved.
	Top, CommonDir string
}

// Locate finds the innermost work tree around an absolute path, which need not exist.
func Locate(path string) (Location, bool) {
	resolved, err := filepath.EvalSymlinks(path)
	for err != nil && path != filepath.Dir(path) {
		path = filepath.Dir(path)
		resolved, err = filepath.EvalSymlinks(path)
	}
	for dir := resolved; err == nil; dir = filepath.Dir(dir) {
		if at, found := LocateAt(dir); found || dir == filepath.Dir(dir) {
			return at, found
		}
	}
	return Location{}, false
}

// LocateClone is Locate for the directory that a command runs in. In a bare repository, it finds one of the linked work trees.
func LocateClone(path string) (Location, bool) {
	at, found := Locate(path)
	for dir := path; !found && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		for _, top := range (Location{CommonDir: dir}).LinkedTrees() {
			if at, found := Locate(top); found && fspath.Same(at.CommonDir, dir) {
				return at, true
			}
		}
	}
	return at, found
}

// LocateAt looks for .git in one directory only.
func LocateAt(top string) (Location, bool) {
	dir := gitDirAt(top)
	if _, err := os.Lstat(filepath.Join(dir, string(Head))); err != nil {
		return Location{}, false
	}
	common, err := commonDirOf(dir)
	return Location{top, common}, err == nil
}

func commonDirOf(gitDir string) (string, error) {
	return filepath.EvalSymlinks(resolve(gitDir, readLine(filepath.Join(gitDir, "commondir"))))
}

// LinkedTrees returns the tops of the repository's linked work trees.
func (at Location) LinkedTrees() (tops []string) {
	if at.CommonDir == "" {
		return nil
	}
	linked, _ := linkedTrees(at.CommonDir, WorkTree{}) // What cannot be read names no work tree.
	for _, tree := range linked {
		tops = append(tops, tree.Path)
	}
	return tops
}

// readLine returns the line in one of git's small files, or "" if there is no such file.
func readLine(path string) string {
	const longest = 1 << 14
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > longest {
		return ""
	}
	content, _ := os.ReadFile(path)
	return strings.TrimRight(string(content), "\r\n")
}

// TipFiles returns files and directories of which one changes along with the repository's config, its list of work
// trees, a HEAD, the stashes, or a ref under one of the prefixes. git renames a ref into place, which shows in its directory.
func TipFiles(commonDir, refsDir string, prefixes ...string) []string {
	paths := []string{filepath.Join(commonDir, "config"), filepath.Join(commonDir, "worktrees")}
	for _, name := range [...]string{"packed-refs", string(Stash), "logs/" + string(Stash)} {
		paths = append(paths, filepath.Join(refsDir, name))
	}
	gitDirs := []string{"."}
	linked, _ := os.ReadDir(filepath.Join(commonDir, "worktrees")) // Its own stamp tells of a failure's end.
	for _, entry := range linked {
		gitDirs = append(gitDirs, filepath.Join("worktrees", entry.Name()))
	}
	for _, dir := range gitDirs {
		for _, name := range slices.Concat([]string{string(Head), "gitdir"}, autostashFiles[:]) {
			paths = append(paths, filepath.Join(commonDir, dir, name))
		}
		paths = append(paths, filepath.Join(refsDir, dir, "reftable", "tables.list"))
	}
	for _, prefix := range prefixes {
		_ = filepath.WalkDir(filepath.Join(refsDir, prefix), func(path string, entry fs.DirEntry, _ error) error {
			if entry == nil || entry.IsDir() {
				paths = append(paths, path)
			}
			return nil
		})
	}
	return paths
}
