package install

import (
	"context"
	"errors"
	"os"

	"guard.example/guard/internal/git"
)

// URL is a server as it can be seen from anywhere, with no clone of it.
type URL struct {
	Git git.Git
	URL string
}

// Verify pushes a probe from an empty repository that it makes for a moment. git pushes only between repositories with
// the same hash, and an empty server shows its own nowhere else, so it tries both.
func (u URL) Verify(ctx context.Context) (Coverage, error) {
	coverage, err := u.verifyFrom(ctx, git.SHA1)
	if errors.Is(err, git.ErrOtherHash) {
		return u.verifyFrom(ctx, git.SHA256)
	}
	return coverage, err
}

func (u URL) verifyFrom(ctx context.Context, hash git.Hash) (Coverage, error) {
	scratch, err := os.MkdirTemp("", "guard-verify-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	g := u.Git.In(u.Git.Dir).With("GIT_DIR=" + scratch) // A relative path still starts at the working directory.
	if _, err := g.Run(ctx, "init", "--quiet", "--bare", "--template=", "--object-format="+string(hash)); err != nil {
		return nil, err
	}
	repo, err := git.Open(ctx, g)
	if err != nil {
		return nil, err
	}
	return Remote{Repo: repo, Name: u.URL}.Verify(ctx)
}
