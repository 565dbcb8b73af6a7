package lease

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/state"
	"guard.example/guard/proof"
)

const (
	unguardedDir = "unguarded"
	// unguardedFor is how long a remote that did not answer is left alone.
	unguardedFor = 7 * 24 * time.Hour
	// noticeTimeout is how long a remote has to answer.
	noticeTimeout = 20 * time.Second
)

// Tell tells a remote that the leases on the updates are proven. It never prompts on the terminal, and a remote
// that turns out unguarded is no error.
func Tell(ctx context.Context, repo *git.Repo, remote git.Remote, updates []proof.Update) error {
	if noteInPlace(repo, remote, updates) {
		return nil
	}
	dir, marker := state.In(repo.CommonDir), unguardedDir+"/"+state.Name(git.Redact(remote.URL))
	if dir.Fresh(marker, unguardedFor) {
		return nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, noticeTimeout, errors.New("it did not answer in time"))
	defer cancel()
	quiet := *repo
	quiet.Git = repo.Unattended()
	for part := range slices.Chunk(updates, maxNotices) {
		notices := make([]proof.Update, len(part))
		for i, u := range part {
			notices[i] = notice(u)
		}
		pushed, err := quiet.PushBare(ctx, remote, notices)
		if err != nil {
			return err
		}
		// Any word from guard marks a guarded server, even one that could not note the lease.
		if !strings.Contains(pushed.Said, "guard: ") {
			return dir.Write(marker, nil)
		}
	}
	return nil
}

// noteInPlace stores the leases in a repository on this machine that guard has been at work in, and reports whether it
// could. The hook that a notice starts there would do just that, as the same user, after both ends had listed all their refs.
func noteInPlace(repo *git.Repo, remote git.Remote, updates []proof.Update) bool {
	gitDir := repo.LocalGitDir(remote)
	if gitDir == "" {
		return false
	}
	store := Store{Dir: state.In(gitDir), Namespace: repo.Env.Namespace()}
	_, err := os.Stat(audit.Path(store.Dir))
	return err == nil && store.Note(updates) == nil
}

// AskAgain forgets which remotes turned out unguarded.
func AskAgain(dir state.Dir) { _ = os.RemoveAll(dir.Path(unguardedDir)) } // What stays lapses within a week.

// Needed returns the updates for which the lease is the only proof. A server can nearly always find any other for itself.
func Needed(verdicts []proof.Verdict) []proof.Update {
	var leased []proof.Update
	for _, v := range verdicts {
		if v.Proof == proof.Leased {
			leased = append(leased, v.Update)
		}
	}
	return leased
}
