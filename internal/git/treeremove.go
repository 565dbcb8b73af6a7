package git

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
)

// WorkTreeAt returns the work tree whose top is dir, if its .git is a git directory or leads to one.
func WorkTreeAt(dir string) (_ WorkTree, exists bool) {
	gitDir := filepath.Join(dir, ".git")
	if target, isLink := strings.CutPrefix(readLine(gitDir), "gitdir: "); isLink {
		gitDir = resolve(dir, target)
	}
	gitDir, err := filepath.EvalSymlinks(gitDir)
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
