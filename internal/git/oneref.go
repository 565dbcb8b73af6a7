package git

import (
	"bufio"
	"context"
	"fmt"
	"iter"
	"time"

	"guard.example/guard/proof"
)

// This file works on one ref, whatever its value is.

// IsValidName reports whether git would create a ref of that name.
func (g Git) IsValidName(ctx context.Context, name proof.RefName) (bool, error) {
	_, err := g.Run(ctx, "check-ref-format", string(name))
	if ExitedWith(err, 1) {
		return false, nil
	}
	return err == nil, err
}

// WaitingForRefs returns a Git that waits so long for a ref that is locked.
func (g Git) WaitingForRefs(timeout time.Duration) Git {
	ms := timeout.Milliseconds()
	return g.Configured(fmt.Sprint("core.filesRefLockTimeout=", ms), fmt.Sprint("reftable.lockTimeout=", ms))
}

// CommittingNowAs returns a Git whose reflog entries have that author, and the present time whatever the environment says.
func (g Git) CommittingNowAs(name, email string) Git {
	g.Env = g.Env.Without("GIT_COMMITTER_DATE")
	return g.With("GIT_COMMITTER_NAME="+name, "GIT_COMMITTER_EMAIL="+email)
}

// TryMove prepares an update of a ref and aborts it.
func (g Git) TryMove(ctx context.Context, name proof.RefName, value proof.ID) error {
	_, err := g.Feed(ctx, fmt.Appendf(nil, "start\nupdate %s %s\nprepare\nabort\n", name, value), "update-ref", "--no-deref", "--stdin")
	return err
}

// LoggedCommits yields the commits in a ref's reflog, the newest first. git finds none if the ref, or its own value, is gone.
func (g Git) LoggedCommits(ctx context.Context, name proof.RefName) iter.Seq2[proof.ID, error] {
	return func(yield func(proof.ID, error) bool) {
		walk, err := g.Start(ctx, "rev-list", "--walk-reflogs", "--ignore-missing", "--stdin")
		if err != nil {
			yield("", err)
			return
		}
		defer walk.Close()
		walk.SendLast([]byte(name + "\n"))
		for lines := bufio.NewScanner(walk.Stdout); lines.Scan(); {
			if !yield(proof.ID(lines.Text()), nil) {
				return
			}
		}
		if err := walk.Wait(); err != nil {
			yield("", err)
		}
	}
}
