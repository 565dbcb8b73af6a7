package gate

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/input"
	"guard.example/guard/proof"
)

// This file gathers the evidence for a push: the remote's refs and commits, and what this clone has seen of them.

// withRemoteTimeout bounds one exchange with a remote, a prompt for a password included.
func withRemoteTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	const limit = 5 * time.Minute
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("the time budget of %s is spent", limit))
}

// RemoteSide asks the remote for its refs. Tracking refs would not do: they may be stale.
func (g Gate) RemoteSide(ctx context.Context) (proof.Side, error) {
	ctx, cancel := withRemoteTimeout(ctx)
	defer cancel()
	refs, err := g.Repo.RemoteRefs(ctx, g.Remote)
	if err != nil {
		err = fmt.Errorf("cannot list the refs of %s: %w", g.Remote, err)
	}
	return proof.Side{Place: proof.Remote, Refs: refs}, err
}

// FetchMissing fetches the tips that the clone lacks, of those of the remote's refs that can vouch or are being updated.
func (g Gate) FetchMissing(ctx context.Context, refs []proof.Ref, updates []proof.Update) (fetched bool, _ error) {
	updated, tips := namesOf(updates), map[proof.RefName]proof.ID{}
	for _, ref := range refs {
		if ref.Target == "" && (ref.Name.HoldsWork() || updated[ref.Name]) {
			tips[ref.Name] = ref.ID
		}
	}
	missing, err := g.Repo.Missing(ctx, slices.Collect(maps.Values(tips)))
	maps.DeleteFunc(tips, func(_ proof.RefName, tip proof.ID) bool { return !missing[tip] })
	if len(tips) == 0 {
		return false, err
	}
	ctx, cancel := withRemoteTimeout(ctx)
	defer cancel()
	if err := g.Repo.FetchObjects(ctx, g.Remote, slices.Sorted(maps.Keys(tips))); err != nil {
		return false, fmt.Errorf("cannot fetch from %s: %w", g.Remote, err)
	}
	return true, nil
}

// heldTips returns the evidence for a lease on an update: the tips that the branch being pushed has had.
// source is the left side of the refspec, as the user typed it.
func heldTips(ctx context.Context, repo *git.Repo, source string, u proof.Update) (proof.Lease, error) {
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
	if name := proof.RefName(source); name.Kind() == proof.Branch && input.CheckRefName(source) == nil {
		return name, nil
	}
	if source == string(u.New) {
		return refAt(ctx, repo, u)
	}
	name, err := repo.RevParse(ctx, "--symbolic-full-name", "--end-of-options", source)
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
		if tip, err := repo.RevParse(ctx, string(name)); err != nil {
			return "", err
		} else if tip == string(u.New) {
			return pushedRef(ctx, repo, string(name), u)
		}
	}
	return "", nil
}
