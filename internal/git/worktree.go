package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"guard.example/guard/proof"
)

// Use is what a work tree is doing with a branch.
type Use string

// The uses that git branch -d respects.
const (
	CheckedOut Use = "checked out"
	Rebasing   Use = "being rebased"
	Bisecting  Use = "being bisected"
)

// BranchesInUse returns the branches that some work tree needs.
func (r *Repo) BranchesInUse(ctx context.Context) (map[proof.RefName]Use, error) {
	out, err := r.Run(ctx, "for-each-ref", "--format=%(if)%(worktreepath)%(then)%(refname)%(end)", string(proof.Branch))
	if err != nil {
		return nil, err
	}
	uses := map[proof.RefName]Use{}
	for name := range strings.SplitSeq(out, "\n") {
		uses[proof.RefName(name)] = CheckedOut
	}
	dirs := []string{r.CommonDir}
	linked, _ := os.ReadDir(filepath.Join(r.CommonDir, "worktrees")) // Most repositories have none.
	for _, entry := range linked {
		dirs = append(dirs, filepath.Join(r.CommonDir, "worktrees", entry.Name()))
	}
	// A rebase and a bisection detach HEAD, and note the branch to return to in a file. No plumbing prints those.
	for _, dir := range dirs {
		for file, use := range map[string]Use{
			"rebase-merge/head-name": Rebasing, "rebase-merge/update-refs": Rebasing, "rebase-apply/head-name": Rebasing, "BISECT_START": Bisecting,
		} {
			content, _ := os.ReadFile(filepath.Join(dir, file))
			for line := range strings.Lines(string(content)) {
				uses[proof.Branch.Ref(strings.TrimPrefix(strings.TrimSuffix(line, "\n"), string(proof.Branch)))] = use
			}
		}
	}
	return uses, nil
}

// HasWorkTrees reports whether the repository has a main work tree, or linked ones.
func (r *Repo) HasWorkTrees() bool {
	linked, _ := os.ReadDir(filepath.Join(r.CommonDir, "worktrees")) // Most repositories have none.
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
