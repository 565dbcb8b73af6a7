package onlyhere

import (
	"context"
	"slices"

	"guard.example/guard/internal/git"
)

// Together takes git directories that go at once, in none of which [In] has found work. Each may have passed for the
// other's remote. It returns one whose commits have no copy that stays, with those commits, or one that it cannot read.
func Together(ctx context.Context, g git.Git, gitDirs []string) (gitDir string, items []Item, _ error) {
	// A repository whose commits are safe without the doubtful ones can vouch for others.
	doubtful := slices.Clone(gitDirs)
	for passed := 0; len(doubtful) > 1; {
		items, err := onlyAmong(ctx, g, doubtful[0], doubtful[1:])
		switch {
		case len(items) == 0 && err != nil:
			return doubtful[0], nil, err
		case len(items) == 0:
			doubtful, passed = doubtful[1:], 0
		case passed == len(doubtful):
			return doubtful[0], items, nil
		default:
			doubtful, passed = append(doubtful[1:], doubtful[0]), passed+1
		}
	}
	return "", nil, nil
}

// onlyAmong returns the commits of a repository that no remote has, unless it is in one of the other git directories.
func onlyAmong(ctx context.Context, g git.Git, gitDir string, others []string) ([]Item, error) {
	repo, err := open(ctx, g, gitDir)
	if repo == nil {
		return nil, err
	}
	going, err := repo.RemotesAt(ctx, others...)
	if len(going) == 0 || err != nil {
		return nil, err
	}
	trees, err := repo.WorkTrees()
	if err != nil {
		return nil, err
	}
	return commits(ctx, repo, trees, going...)
}
