package gate

import (
	"context"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof/gitrepo"
)

// started is a history whose git is running already. It serves only that very repo, and no copy that sees other objects.
type started struct {
	repo    *git.Repo
	history *gitrepo.Repo
}

// OpenInHook returns a gate, which must be closed, for the repository that a hook runs in. config is nil unless the hook
// has read it already.
func OpenInHook(ctx context.Context, g git.Git, config git.Config) (_ Gate, err error) {
	var repo *git.Repo
	history := gitrepo.Started(ctx, g, func() git.Config {
		if repo, err = git.OpenInHook(ctx, g, config); err != nil {
			return nil
		}
		return repo.Config
	})
	if err != nil {
		history.Close()
		return Gate{}, err
	}
	return Gate{Repo: repo, started: started{repo, history}}, nil
}

// Close ends the gits that OpenInHook has started.
func (g Gate) Close() {
	if g.started.history != nil {
		g.started.history.Close()
	}
}
