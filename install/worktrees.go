package install

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"guard.example/guard/internal/git"
)

// workTrees opens the repository from the top of each of its work trees, the main one first. Each can have its own
// config and its own hooks folder.
func workTrees(ctx context.Context, repo *git.Repo) ([]*git.Repo, error) {
	paths, err := repo.WorkTreePaths(ctx)
	if err != nil {
		return nil, err
	}
	var views []*git.Repo
	for i, path := range paths {
		g := repo.In(path)
		if i == 0 && repo.GitDir == repo.CommonDir {
			// git lists the git directory in place of a work tree that is not its parent, as a submodule's is not.
			g = repo.In(place(repo)).With("GIT_DIR=" + repo.GitDir)
		} else if _, err := os.Stat(filepath.Join(path, ".git")); i > 0 && err != nil {
			continue // Its folder is gone, or on a disk that is not mounted.
		}
		view, err := git.Open(ctx, g)
		if err != nil {
			return nil, fmt.Errorf("cannot open the work tree %s: %w\nif it or its repository has moved, run git worktree repair", path, err)
		}
		// A copied repository still lists the work trees of the original.
		if view.CommonDir == repo.CommonDir {
			views = append(views, view)
		}
	}
	return views, nil
}

// place returns the folder by which people know a repository.
func place(repo *git.Repo) string {
	if repo.WorkTree != "" {
		return repo.WorkTree
	}
	return repo.CommonDir
}

// hooksFolder returns the real path of the folder in which git looks for hooks.
func hooksFolder(ctx context.Context, repo *git.Repo) (string, error) {
	if len(repo.Config.Values("core.hookspath")) == 0 {
		return resolve(filepath.Join(repo.CommonDir, "hooks")), nil
	}
	folder, err := repo.Run(ctx, "rev-parse", "--path-format=absolute", "--git-path", "hooks")
	return resolve(folder), err
}
