package git

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// WorkTree is the top of a work tree, and the git directory that is its own. Both are absolute.
type WorkTree struct{ Path, GitDir string }

func (t WorkTree) has(path string) bool {
	_, err := os.Lstat(filepath.Join(t.Path, path))
	return err == nil
}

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

// linkedTrees reads where the linked work trees are. The current one is taken as given: it may have been moved without git.
func linkedTrees(commonDir string, current WorkTree) (trees []WorkTree, _ error) {
	entries, err := os.ReadDir(filepath.Join(commonDir, "worktrees"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		dir := filepath.Join(commonDir, "worktrees", entry.Name())
		if dir == current.GitDir && current.Path != "" {
			trees = append(trees, current)
		} else if link := readLine(filepath.Join(dir, "gitdir")); link != "" { // Without it, git sees no work tree either.
			trees = append(trees, WorkTree{filepath.Dir(resolve(dir, link)), dir})
		}
	}
	return trees, nil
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
