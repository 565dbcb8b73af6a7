// Package repos finds and opens the repositories and work trees that a target stands for. It only reads.
package repos

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"guard.example/guard/install/internal/gitconfig"
	"guard.example/guard/internal/fspath"
	"guard.example/guard/internal/fsplan"
	"guard.example/guard/internal/git"
)

// RealDir turns a directory that the user named into its real, absolute path.
func RealDir(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	dir, err := os.OpenRoot(path)
	if err != nil {
		return "", err
	}
	return fspath.Resolve(path), dir.Close()
}

// Find returns the real path of every git directory at or under root, bare or not, and of every .git
// file that stands for one. It follows links to directories, since a server follows them too.
func Find(ctx context.Context, root string) ([]string, error) {
	var found []string
	seen := map[string]bool{}
	for queue := []string{root}; len(queue) > 0 && ctx.Err() == nil; queue = queue[1:] {
		dir := queue[0]
		if seen[dir] {
			continue
		}
		seen[dir] = true
		entries, err := os.ReadDir(dir)
		// A mount has a lost+found that only root can read.
		if err != nil && filepath.Base(dir) != "lost+found" {
			return nil, err
		}
		if isGitDir(entries) {
			found = append(found, dir)
			continue
		}
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			switch {
			case entry.IsDir():
				queue = append(queue, path)
			case entry.Name() == ".git":
				found = append(found, path)
			case entry.Type()&fs.ModeSymlink != 0 && holdsRepositories(path, root):
				queue = append(queue, fspath.Resolve(path))
			}
		}
	}
	slices.Sort(found)
	return found, ctx.Err()
}

// Nested returns what Find would, inside a git directory, such as app.git/wiki.git. Such a place is not made for
// repositories, so Nested follows no link, enters no work tree, and passes over what it cannot read.
func Nested(gitDir string) (found []string) {
	gitsOwn := []string{"objects", "refs", "logs", "modules", "worktrees", "lfs", "guard"}
	_ = filepath.WalkDir(gitDir, func(path string, entry fs.DirEntry, _ error) error {
		switch dotGit := filepath.Join(path, ".git"); {
		case path == gitDir || !entry.IsDir():
		case slices.Contains(gitsOwn, entry.Name()) && git.IsGitDir(filepath.Dir(path)):
			return fs.SkipDir
		case git.IsGitDir(path):
			found = append(found, path)
		case fspath.Exists(dotGit):
			found = append(found, dotGit)
			return fs.SkipDir
		}
		return nil
	})
	return found
}

// holdsRepositories reports whether a link is worth following: it leads to a directory, and not up to one above the root.
// Nor does it lead back into the tree that this one is a copy of, which has the same link.
func holdsRepositories(link, root string) bool {
	target := fspath.Resolve(link)
	for original, own := range fspath.Counterparts(link, target) {
		if f, _ := fsplan.Read(original); f.IsLink() && fspath.Same(original, target) && fspath.Distinct(own, target) {
			return false
		}
	}
	info, err := os.Stat(link)
	return err == nil && info.IsDir() && !fspath.Within(root, target)
}

func isGitDir(entries []fs.DirEntry) bool {
	for _, name := range [...]string{"HEAD", "objects", "refs"} {
		if !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name }) {
			return false
		}
	}
	return true
}

// Opener opens many bare repositories that one git serves.
type Opener struct {
	Git     git.Git
	Release git.Version
}

// Open is git.Open in one process where that takes three. Under root, git runs as the repository's owner: that is who
// has to be able to run the hooks, and whoever can write them must not get to run them as root.
func (o Opener) Open(ctx context.Context, dir string) (*git.Repo, error) {
	f, err := fsplan.Read(dir)
	if err != nil {
		return nil, err
	}
	g := o.Git.In(dir).With("GIT_DIR="+dir).AsOwner(f.UID, f.GID)
	config, err := g.ReadConfig(ctx)
	return &git.Repo{Git: g, GitDir: dir, CommonDir: dir, Hash: config.Hash(), Release: o.Release, Config: config}, err
}

// WorkTrees opens the repository from the top of each of its work trees, this one first. Each can have its own
// config and its own hooks directory.
func WorkTrees(ctx context.Context, repo *git.Repo) ([]*git.Repo, error) {
	// git's list lacks this work tree if it was moved by hand, and names a submodule's by its git directory.
	here, err := git.Open(ctx, repo.In(Name(repo)).With("GIT_DIR="+repo.GitDir))
	if err != nil {
		return nil, err
	}
	paths, err := here.WorkTreePaths(ctx)
	if err != nil {
		return nil, err
	}
	trees := []*git.Repo{here}
	for i, path := range paths {
		isMain := i == 0
		isHere := path == Name(repo) || isMain && repo.GitDir == repo.CommonDir
		if isHere || !isMain && !fspath.Exists(filepath.Join(path, ".git")) {
			continue
		}
		g := repo.In(path)
		if path == repo.CommonDir {
			g = repo.Common() // With safe.bareRepository, git does not find a git directory from inside it.
		}
		tree, err := git.Open(ctx, g)
		if err != nil {
			return nil, fmt.Errorf("cannot open the work tree %s: %w\nif it or its repository has moved, run git worktree repair",
				path, err)
		}
		// A copied repository still lists the work trees of the original.
		if tree.CommonDir == repo.CommonDir {
			trees = append(trees, tree)
		}
	}
	return trees, nil
}

// Name returns the directory by which people know a repository.
func Name(repo *git.Repo) string { return cmp.Or(repo.WorkTree, repo.CommonDir) }

// HooksDir returns the real path of the directory in which git looks for hooks.
func HooksDir(ctx context.Context, repo *git.Repo) (string, error) {
	if len(repo.Config.Values(gitconfig.HooksPathKey)) == 0 {
		return fspath.Resolve(filepath.Join(repo.CommonDir, "hooks")), nil
	}
	if repo.Config.Value(gitconfig.HooksPathKey) == "" {
		return os.DevNull, nil // Both switch the hooks off, though rev-parse takes the empty path for the work tree.
	}
	// --path-format fails on a path through a file, as .git/hooks is in a linked work tree.
	dir, err := repo.Run(ctx, "rev-parse", "--git-path", "hooks")
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(repo.Dir, dir)
	}
	return fspath.Resolve(dir), err
}
