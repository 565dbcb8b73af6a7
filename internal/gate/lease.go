package gate

import (
	"context"
	"slices"
	"strings"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/input"
	"guard.example/guard/proof"
)

// leases returns what this clone has seen of each branch that a push moves. named holds the updates as the push
// names them, and updates as the remote will carry them out.
func (g Gate) leases(ctx context.Context, r Request, named, updates []proof.Update) (map[proof.RefName]proof.Lease, error) {
	leases := map[proof.RefName]proof.Lease{}
	for i, u := range named {
		if u.Old == "" || u.Deletes() || updates[i].Ref.Kind() != proof.Branch {
			continue
		}
		source, err := pushedRef(ctx, g.Repo, r.Sources[u.Ref], u)
		if err != nil {
			return nil, err
		}
		held, tracked, err := g.reflogsOf(ctx, source, u.Ref)
		if err != nil {
			return nil, err
		}
		pushed := tracked.LastPush()
		if used, err := g.hasUsedAddress(ctx, append(held, pushed), u.New); err != nil {
			return nil, err
		} else if !used {
			continue
		}
		leases[updates[i].Ref] = proof.Lease{
			Named: r.Leases[u.Ref].Named, Held: held.Values(), Made: held.Made(), Tracked: tracked.Values(), Pushed: pushed.New,
			NoBranch: source != git.Head && source.Kind() != proof.Branch && source.Kind() != proof.Tracking,
		}
	}
	return leases, nil
}

// hasUsedAddress keeps an address that is set for the push alone from making somebody else's commits yours. It counts
// if it has also moved the branch or, where no reflog tells, committed the new tip.
func (g Gate) hasUsedAddress(ctx context.Context, log git.Reflog, tip proof.ID) (bool, error) {
	address := g.Repo.OverridingAddress()
	if address == "" || slices.ContainsFunc(log, func(e git.ReflogEntry) bool { return e.Address == address }) {
		return true, nil
	}
	if len(log.Values()) > 1 {
		return false, nil // Another address has worked on this branch.
	}
	commits, err := g.Repo.ReadObjects(ctx, tip)
	return err == nil && git.ParseAuthorship(commits[0].Content).Committer.Address == address, err
}

// reflogsOf returns where the source of a push has been, and where this clone has seen its destination.
func (g Gate) reflogsOf(ctx context.Context, source, destination proof.RefName) (held, tracked git.Reflog, _ error) {
	var names []proof.RefName
	// The reflog of a tracking ref holds whatever was fetched, seen or not. So it never counts as that of a source.
	if source.Kind() == proof.Branch {
		names = append(names, source)
	}
	tracking := g.Repo.Config.TrackingRef(g.Remote.Name, destination)
	if tracking.Kind() != proof.Tracking {
		tracking = proof.Tracking.Ref(g.Remote.Name + "/" + destination.Short()) // A fetch by hand may have made it.
	}
	if slices.Contains(g.Repo.Config.Remotes(), g.Remote.Name) {
		names = append(names, tracking)
	}
	logs, err := g.Repo.Reflogs(ctx, names)
	if source.Kind() == proof.Branch {
		held = logs[source]
	} else if source == git.Head && err == nil {
		held, err = g.Repo.SinceCheckout(ctx)
	}
	return held, logs[tracking], err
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
