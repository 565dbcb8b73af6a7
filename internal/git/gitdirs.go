package git

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// IsGitDir reports whether a directory looks like the common git directory of a repository.
func IsGitDir(dir string) bool {
	return !slices.ContainsFunc([]string{"HEAD", "objects", "refs"}, func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err != nil
	})
}

// FindGitDirs yields the common git directories at or under the roots, the shallowest first, and the files named .git
// that point to one. It follows no symbolic link. After a directory that cannot be read, it goes on.
func FindGitDirs(ctx context.Context, roots ...string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for queue := slices.Clone(roots); len(queue) > 0; queue = queue[1:] {
			if ctx.Err() != nil {
				yield("", context.Cause(ctx))
				return
			}
			found, below, err := searchDir(queue[0])
			if (found != "" || err != nil) && !yield(found, err) {
				return
			}
			queue = append(queue, below...)
		}
	}
}

func searchDir(dir string) (found string, below []string, _ error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return "", nil, nil
	}
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == "HEAD" }) && IsGitDir(dir) {
		// These hold the git directories of submodules.
		return dir, []string{filepath.Join(dir, "modules"), filepath.Join(dir, "worktrees")}, err
	}
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); entry.IsDir() {
			below = append(below, path)
		} else if entry.Name() == ".git" {
			found = path
		}
	}
	return found, below, err
}

// IsCheckedIn reports whether a git directory is only files that the work tree around it tracks, as a test's fixture is.
// Such a one must not be opened: its config came with a commit, and can name programs for git to run.
func (g Git) IsCheckedIn(ctx context.Context, gitDir string) (bool, error) {
	// git never tracks a path with .git in it.
	for dir := gitDir; dir != "/" && filepath.Base(dir) != ".git"; dir = filepath.Dir(dir) {
		if top := filepath.Dir(dir); (WorkTree{Path: top}).has(".git") {
			// A relative path also suits a .git that leads to a bare repository.
			head := strings.TrimPrefix(filepath.Join(gitDir, "HEAD")[len(top):], "/")
			out, err := g.In(top).Configured("core.fsmonitor=").With("GIT_LITERAL_PATHSPECS=1").Run(ctx, "ls-files", "--", head)
			return out != "", err
		}
	}
	return false, nil
}

// OpenGitDir opens a repository by its common git directory, even if its work tree is missing.
func OpenGitDir(ctx context.Context, g Git, dir string) (*Repo, error) {
	// Naming the directory would get round git's own distrust of other people's repositories.
	var info syscall.Stat_t
	if syscall.Stat(dir, &info) != nil || int(info.Uid) != os.Geteuid() {
		return Open(ctx, g.In(dir))
	}
	repo, err := Open(ctx, g.InWorkTree(WorkTree{dir, dir}))
	if err == nil && repo.WorkTree == repo.GitDir {
		repo.WorkTree = ""
	}
	return repo, err
}
