package lease

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/input"
	"guard.example/guard/internal/state"
	"guard.example/guard/proof"
)

// Held returns the evidence for a lease: the tips that the branch being pushed has had.
// source is the left side of the refspec, as the user typed it, and tip its value.
func Held(ctx context.Context, repo *git.Repo, source string, tip proof.ID) (proof.Lease, error) {
	names, err := pushedRefs(ctx, repo, source, tip)
	if err != nil {
		return proof.Lease{}, err
	}
	if slices.Equal(names, []proof.RefName{git.Head}) {
		held, err := repo.SinceCheckout(ctx)
		return proof.Lease{Held: held}, err
	}
	// The reflog of a tracking ref holds whatever was fetched, seen or not.
	reflogs, err := repo.Reflogs(ctx, slices.DeleteFunc(names, func(name proof.RefName) bool { return name.Kind() != proof.Branch }))
	return proof.Lease{Held: slices.Concat(slices.Collect(maps.Values(reflogs))...)}, err
}

// pushedRefs returns the ref that a source such as HEAD or topic~1 stands for. A detached HEAD is HEAD.
// Tools push by id, which stands for the branches that are at it.
func pushedRefs(ctx context.Context, repo *git.Repo, source string, tip proof.ID) ([]proof.RefName, error) {
	if end := strings.IndexAny(source, "~^"); end >= 0 {
		source = source[:end]
	}
	if name, err := input.RefName(source); err == nil && name.Kind() == proof.Branch {
		return []proof.RefName{name}, nil
	}
	args := []string{"rev-parse", "--quiet", "--verify", "--symbolic-full-name", "--end-of-options", source}
	if source == string(tip) {
		args = []string{"for-each-ref", "--format=%(refname)", "--points-at", source, string(proof.Branch)}
	}
	out, err := repo.Run(ctx, args...)
	if git.ExitedWith(err, 1) {
		return nil, nil
	}
	var names []proof.RefName
	for name := range strings.FieldsFuncSeq(out, func(r rune) bool { return r == '\n' }) {
		names = append(names, proof.RefName(name))
	}
	return names, err
}

const (
	unguardedFolder = "unguarded"
	// unguardedFor is how long a remote that did not answer is left alone.
	unguardedFor = 7 * 24 * time.Hour
	// patience is how long a remote has to answer.
	patience = 20 * time.Second
)

// Tell tells a remote that the leases on the updates are proven. It never prompts, and a remote that turns out
// unguarded is no error.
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
