package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard.example/guard/internal/fspath"
)

// WorkTree is the top of a work tree, and the git directory that is its own. Both are absolute.
type WorkTree struct{ Path, GitDir string }

func (t WorkTree) has(path string) bool {
	_, err := os.Lstat(filepath.Join(t.Path, path))
	return err == nil
}

// Merging reports whether a merge is yet to be committed there.
func (t WorkTree) Merging() bool { return fspath.Exists(filepath.Join(t.GitDir, "MERGE_HEAD")) }

// InWorkTree returns a Git that runs in that work tree, and never takes a repository around it for its own.
func (g Git) InWorkTree(tree WorkTree) Git {
	return g.In(tree.Path).With("GIT_DIR="+tree.GitDir, "GIT_WORK_TREE="+tree.Path)
}

// WorkTrees returns the main work tree, if there is one, and then the linked ones. Their directories may be missing.
// git worktree list names no git directory, and takes a submodule's for its work tree.
func (r *Repo) WorkTrees() ([]WorkTree, error) {
	var trees []WorkTree
	if main := r.mainWorkTree(); main != "" {
		trees = append(trees, WorkTree{main, r.CommonDir})
	}
	linked, err := linkedTrees(r.CommonDir, WorkTree{r.WorkTree, r.GitDir})
	return append(trees, linked...), err
}

// OwnTreeAt returns the repository's work tree whose top is dir, also if git does not list it: it may have been moved or
// copied without git, and nothing records where the work tree of a separate git directory is.
func (r *Repo) OwnTreeAt(dir string) (_ WorkTree, exists bool) {
	at, _ := LocateAt(dir)
	tree, exists := WorkTreeAt(dir)
	return tree, exists && at.CommonDir == r.CommonDir && (tree.Linked() || !r.Bare() && r.Config.Value("core.worktree") == "")
}

// linkedTrees reads where the linked work trees are. The current one is taken as given: it may have been moved without git.
func linkedTrees(commonDir string, current WorkTree) (trees []WorkTree, _ error) {
	dirs, err := linkedGitDirs(commonDir)
	if err != nil {
		return nil, err
	}
	for _, dir := range dirs {
		if dir == current.GitDir && current.Path != "" {
			trees = append(trees, current)
		} else if path := linkedTreeOf(dir); path != "" {
			trees = append(trees, WorkTree{path, dir})
		}
	}
	return trees, nil
}

// linkedTreeOf returns the linked work tree that a git directory names, or "". Without that, git sees none either.
func linkedTreeOf(gitDir string) string {
	link := readLine(filepath.Join(gitDir, "gitdir"))
	if link == "" {
		return ""
	}
	return filepath.Dir(resolve(gitDir, link))
}

// linkedGitDirs returns the git directories of the linked work trees. After a failure, those are the ones read so far.
func linkedGitDirs(commonDir string) (dirs []string, _ error) {
	entries, err := os.ReadDir(filepath.Join(commonDir, "worktrees"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		dirs = append(dirs, filepath.Join(commonDir, "worktrees", entry.Name()))
	}
	return dirs, err
}

// gitDirAt returns the .git in a directory or, if that is a file, the directory that it names.
func gitDirAt(top string) string {
	dir := filepath.Join(top, ".git")
	if target, isLink := strings.CutPrefix(readLine(dir), "gitdir: "); isLink {
		return resolve(top, target)
	}
	return dir
}

func (r *Repo) mainWorkTree() string {
	switch configured := r.Config.Value("core.worktree"); {
	case r.GitDir == r.CommonDir && r.WorkTree != "":
		return r.WorkTree
	case r.Bare():
		return ""
	case configured != "":
		return resolve(r.CommonDir, configured)
	}
	return workTreeAround(r.CommonDir)
}

func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// HasWorkTrees reports whether the repository has a main work tree, or linked ones.
func (r *Repo) HasWorkTrees() bool {
	linked, _ := linkedGitDirs(r.CommonDir) // What cannot be read is no work tree to git either.
	return !r.Bare() || len(linked) > 0
}

// WorkTreePaths returns the top of every work tree, the main one first. For a bare repository that is its git directory.
func (r *Repo) WorkTreePaths(ctx context.Context) ([]string, error) {
	args, end := []string{"worktree", "list", "--porcelain"}, "\n"
	if r.Release.AtLeast(Version{2, 36}) {
		args, end = append(args, "-z"), "\x00"
	}
	out, err := r.Run(ctx, args...)
	var paths []string
	for field := range strings.SplitSeq(out, end) {
		if path, ok := strings.CutPrefix(field, "worktree "); ok {
			paths = append(paths, path)
		}
	}
	return paths, err
}

// WorkTreeAt returns the work tree whose top is dir, if its .git is a git directory or leads to one.
func WorkTreeAt(dir string) (_ WorkTree, exists bool) {
	gitDir, err := filepath.EvalSymlinks(gitDirAt(dir))
	tree := WorkTree{dir, gitDir}
	return tree, err == nil && (IsGitDir(gitDir) || tree.Linked())
}

// RemoveWorkTree removes a linked work tree and its git directory. git's own check of the files is left on wherever it
// can pass, but it overlooks much. If some file cannot be removed, git fails, and the work tree is gone all the same.
func (r *Repo) RemoveWorkTree(ctx context.Context, t WorkTree) (gone bool, _ error) {
	own := WorkTree{Path: t.GitDir}
	submodules, err := r.Gitlinks(ctx, t)
	if err != nil {
		return false, err
	}
	args := []string{"worktree", "remove", t.Path}
	// git refuses any work tree with submodules, and without an index it takes every file for deleted.
	if own.has("modules") || !own.has("index") || slices.ContainsFunc(submodules, func(path string) bool { return t.has(path + "/.git") }) {
		args = append(args, "--force")
	}
	_, err = r.Common().Configured("status.showUntrackedFiles=all").Run(ctx, args...)
	return !own.has("."), err
}
