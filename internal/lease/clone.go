package lease

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/input"
	"guard.example/guard/internal/state"
	"guard.example/guard/proof"
)

// Held returns the evidence for a lease on an update: the tips that the branch being pushed has had.
// source is the left side of the refspec, as the user typed it.
func Held(ctx context.Context, repo *git.Repo, source string, u proof.Update) (proof.Lease, error) {
	name, err := pushedRef(ctx, repo, source, u)
	switch {
	case name == git.Head:
		held, err := repo.SinceCheckout(ctx)
		return proof.Lease{Held: held}, err
	case name.Kind() == proof.Branch:
		reflogs, err := repo.Reflogs(ctx, []proof.RefName{name})
		return proof.Lease{Held: reflogs[name]}, err
	default:
		// The reflog of a tracking ref holds whatever was fetched, seen or not.
		return proof.Lease{}, err
	}
}

// pushedRef returns the ref that a source such as HEAD or topic~1 stands for. A detached HEAD is HEAD.
func pushedRef(ctx context.Context, repo *git.Repo, source string, u proof.Update) (proof.RefName, error) {
	if end := strings.IndexAny(source, "~^"); end >= 0 {
		source = source[:end]
	}
	if name, err := input.RefName(source); err == nil && name.Kind() == proof.Branch {
		return name, nil
	}
	if source == string(u.New) {
		return refAt(ctx, repo, u)
	}
	name, err := repo.Run(ctx, "rev-parse", "--quiet", "--verify", "--symbolic-full-name", "--end-of-options", source)
	if git.ExitedWith(err, 1) {
		return "", nil
	}
	return proof.RefName(name), err
}

// refAt serves tools, which push by id. That stands for the first to be at the id of: the branch with the destination's
// name, HEAD, and a branch whose upstream is the destination.
func refAt(ctx context.Context, repo *git.Repo, u proof.Update) (proof.RefName, error) {
	names := []proof.RefName{u.Ref, git.Head}
	for _, setting := range repo.Config {
		section, isUpstream := strings.CutSuffix(setting.Key, ".merge")
		if short, isBranch := strings.CutPrefix(section, "branch."); isBranch && isUpstream && setting.Value == string(u.Ref) {
			names = append(names, proof.Branch.Ref(short))
		}
	}
	for _, name := range names {
		tip, err := repo.Run(ctx, "rev-parse", "--quiet", "--verify", string(name))
		if tip == string(u.New) {
			return pushedRef(ctx, repo, string(name), u)
		}
		if err != nil && !git.ExitedWith(err, 1) {
			return "", err
		}
	}
	return "", nil
}

const (
	unguardedFolder = "unguarded"
	// unguardedFor is how long a remote that did not answer is left alone.
	unguardedFor = 7 * 24 * time.Hour
	// patience is how long a remote has to answer.
	patience = 20 * time.Second
)

// Tell tells a remote that the leases on the updates are proven. It never prompts on the terminal, and a remote
// that turns out unguarded is no error.
func Tell(ctx context.Context, repo *git.Repo, remote git.Remote, updates []proof.Update) error {
	dir, memo := state.In(repo.CommonDir), unguardedFolder+"/"+state.Name(git.Redact(remote.URL))
	if dir.Fresh(memo, unguardedFor) {
		return nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errors.New("it did not answer in time"))
	defer cancel()
	quiet := *repo
	quiet.Git = repo.Unattended().Configured("push.pushOption=", "push.negotiate=false")
	for part := range slices.Chunk(updates, MostNotices) {
		notices := make([]proof.Update, len(part))
		for i, u := range part {
			notices[i] = notice(u)
		}
		pushed, err := quiet.Push(ctx, remote, notices, "--no-verify", "--no-signed", "--recurse-submodules=no")
		if err != nil {
			return err
		}
		// Any word from guard marks a guarded server, even one that could not note the lease.
		if !strings.Contains(pushed.Said, "guard: ") {
			return dir.Write(memo, nil)
		}
	}
	return nil
}

// AskAgain forgets which remotes turned out unguarded.
func AskAgain(dir state.Dir) { _ = os.RemoveAll(dir.Path(unguardedFolder)) } // What stays lapses within a week.

// Only returns the updates for which the lease is the only proof. A server can find any other for itself.
func Only(verdicts []proof.Verdict) []proof.Update {
	var leased []proof.Update
	for _, v := range verdicts {
		if v.Proof == proof.Leased {
			leased = append(leased, v.Update)
		}
	}
	return leased
}
