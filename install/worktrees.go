package install

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"guard.example/guard/internal/git"
)

// workTrees opens the repository from the top of each of its work trees, this one first. Each can have its own
// config and its own hooks folder.
func workTrees(ctx context.Context, repo *git.Repo) ([]*git.Repo, error) {
	// git's list lacks this work tree if it was moved by hand, and names a submodule's by its git directory.
	here, err := git.Open(ctx, repo.In(place(repo)).With("GIT_DIR="+repo.GitDir))
	if err != nil {
		return nil, err
	}
	paths, err := here.WorkTreePaths(ctx)
	if err != nil {
		return nil, err
	}
	views := []*git.Repo{here}
	for i, path := range paths {
		_, gone := os.Stat(filepath.Join(path, ".git"))
		if isMain := i == 0; path == place(repo) || isMain && repo.GitDir == repo.CommonDir || !isMain && gone != nil {
			continue
		}
		g := repo.In(path)
		if path == repo.CommonDir {
			g = repo.Common() // With safe.bareRepository, git does not find a git directory from inside it.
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
	if len(repo.Config.Values(hooksPathKey)) == 0 {
		return resolve(filepath.Join(repo.CommonDir, "hooks")), nil
	}
	if repo.Config.Value(hooksPathKey) == "" {
		return os.DevNull, nil // Both switch the hooks off, though rev-parse takes the empty path for the work tree.
	}
	// --path-format fails on a path through a file, as .git/hooks is in a linked work tree.
	folder, err := repo.Run(ctx, "rev-parse", "--git-path", "hooks")
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(repo.Dir, folder)
	}
	return resolve(folder), err
}
