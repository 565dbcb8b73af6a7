package git

import (
	"context"
	"strings"
)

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
