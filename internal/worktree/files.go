package worktree

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/onlyhere"
	"guard.example/guard/internal/text"
)

// readFiles finds the ignored paths, or the work that keeps the work tree from going.
func (r *Removal) readFiles(ctx context.Context, g git.Git) error {
	if err := r.readCheckout(ctx, g, r.WorkTree); err != nil {
		return err
	}
	// git status does not look into an ignored directory, nor at a repository in a tracked one. And a submodule that
	// is no longer checked out has left its git directory behind.
	for found, err := range git.FindGitDirs(ctx, r.Path, filepath.Join(r.GitDir, "modules")) {
		if err == nil && found != filepath.Join(r.Path, ".git") {
			err = r.checkNested(ctx, g, found)
		}
		if err != nil {
			return err
		}
	}
	return r.checkTogether(ctx, nil)
}

// checkTogether looks for commits that only the nested repositories have among them, with some that go anyway.
func (r *Removal) checkTogether(ctx context.Context, going []*git.Repo) error {
	gitDir, items, err := onlyhere.Together(ctx, slices.Concat(r.nested, going))
	if len(items) > 0 {
		return stays(Nested, "the repository %s has work whose only other copy would go too: %s", r.relative(git.RepoDir(gitDir)), items[0])
	}
	return err
}

// checkAcross is checkTogether for a whole plan. It takes out each work tree that cannot go with those before it.
func (r *Result) checkAcross(ctx context.Context) {
	if len(r.Removed) < 2 {
		return
	}
	var all, going []*git.Repo
	for _, removal := range r.Removed {
		all = append(all, removal.nested...)
	}
	if _, items, err := onlyhere.Together(ctx, all); len(items) == 0 && err == nil {
		return
	}
	r.Removed = slices.DeleteFunc(r.Removed, func(removal Removal) bool {
		if err := removal.checkTogether(ctx, going); err != nil {
			r.leave(removal.WorkTree, err)
			return true
		}
		going = append(going, removal.nested...)
		return false
	})
}

// readCheckout reads the work tree itself, or one of its submodules.
func (r *Removal) readCheckout(ctx context.Context, g git.Git, tree git.WorkTree) error {
	status, err := onlyhere.Status(ctx, g, tree, git.StatusOptions{Ignored: true})
	if err != nil {
		return err
	}
	if paths := onlyhere.Paths(status); len(paths) > 0 {
		for i, path := range paths {
			paths[i] = r.relative(tree.Path + "/" + path)
		}
		return stays(Uncommitted, "it has uncommitted work: %s", text.Few(paths, 3))
	}
	if len(status.Ignored) > 0 {
		r.withIgnoredFiles = append(r.withIgnoredFiles, tree.Path)
	}
	for _, path := range slices.Concat(status.Ignored, status.IgnoredDirs) {
		if err := r.addIgnored(ctx, filepath.Join(tree.Path, path)); err != nil {
			return err
		}
	}
	submodules, err := g.Gitlinks(ctx, tree)
	for _, path := range submodules {
		if err == nil {
			err = r.readSubmodule(ctx, g, filepath.Join(tree.Path, path))
		}
	}
	return err
}

func (r *Removal) readSubmodule(ctx context.Context, g git.Git, dir string) error {
	if submodule, checkedOut := git.WorkTreeAt(dir); checkedOut {
		return r.readCheckout(ctx, g, submodule)
	}
	// git never lists what lies in the place of a submodule that is not checked out.
	entries, err := os.ReadDir(dir)
	if len(entries) > 0 {
		return stays(Uncommitted, "it has uncommitted work: %s/", r.relative(dir))
	}
	if os.IsNotExist(err) {
		return nil
	}
	return err
}

// checkNested looks at a git directory that would be removed, or at a file that points to one.
func (r *Removal) checkNested(ctx context.Context, g git.Git, found string) error {
	if tree, exists := git.WorkTreeAt(filepath.Dir(found)); exists && filepath.Base(found) == ".git" && !r.takes(tree.GitDir) {
		return stays(Nested, "it holds another work tree, %s", r.relative(tree.Path))
	}
	repo, items, err := onlyhere.In(ctx, g, found)
	if repo != nil {
		r.nested = append(r.nested, repo)
	}
	if len(items) > 0 {
		return stays(Nested, "the repository %s has work that exists nowhere else: %s", r.relative(git.RepoDir(found)), items[0])
	}
	if err == nil && strings.HasPrefix(found, r.GitDir+"/") {
		return checkRecorded(ctx, g, found)
	}
	return err
}

// checkRecorded looks for a commit that was made in a submodule, is on none of its refs, and is still needed by the
// superproject. git submodule update leaves such commits behind.
func checkRecorded(ctx context.Context, super git.Git, gitDir string) error {
	submodule, err := git.OpenGitDir(ctx, super.Offline(), gitDir)
	if err != nil {
		return err
	}
	unpushed, err := onlyhere.MadeAndUnpushed(ctx, submodule)
	if err != nil || len(unpushed) == 0 {
		return err
	}
	since, err := submodule.ClonedAt(ctx)
	if err != nil {
		return err
	}
	commit, err := super.CommitWithGitlink(ctx, unpushed, since)
	if commit != "" {
		return stays(Nested, "%s records a submodule's commit that only %s has", commit.Short(), gitDir)
	}
	return err
}

// takes reports whether a path, with its links resolved, is removed with the work tree.
func (r *Removal) takes(path string) bool {
	return slices.ContainsFunc([]string{r.Path, r.GitDir}, func(dir string) bool {
		dir, err := filepath.EvalSymlinks(dir)
		return err == nil && strings.HasPrefix(path, dir+"/")
	})
}

func (r *Removal) relative(path string) string { return strings.TrimPrefix(path, r.Path+"/") }
