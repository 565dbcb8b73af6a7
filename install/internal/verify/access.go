package verify

import (
	"context"
	"errors"
	"fmt"

	"guard.example/guard/internal/ask"
	"guard.example/guard/internal/git"
)

// checkAccess reports a gap unless the account may push to all the servers. A forge runs pre-receive for readers too,
// so guard's answer does not show that.
func checkAccess(ctx context.Context, repo *git.Repo, servers []git.Remote) (Report, error) {
	unattended := *repo
	unattended.Git = repo.Unattended()
	for _, server := range servers {
		switch err := (ask.Server{Repo: &unattended, Remote: server}).MayPush(ctx); {
		case errors.Is(err, ask.ErrNoRight):
			return Report{{Access, &Gap{
				Problem: "guard answers, but this account may not push there, so the probe was refused in any case",
				Repair:  "verify with an account that may push and delete branches",
			}}}, nil
		case err != nil:
			return nil, fmt.Errorf("cannot push to %s: %w", server, err)
		}
	}
	return nil, nil
}
