package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"guard.example/guard/internal/config"
	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// OwnPlace returns the place whose rules a command applies to the repository's own refs.
func (g Gate) OwnPlace() proof.Place {
	if g.Repo.WorkTree == "" && g.Repo.Bare() {
		return proof.Server
	}
	return proof.Clone
}

// OwnSide reads the repository's own refs, as the given place sees them.
func (g Gate) OwnSide(ctx context.Context, place proof.Place) (proof.Side, error) {
	side := proof.Side{Place: place}
	if place == proof.KeepOnly {
		return side, nil // No witness is called.
	}
	var prefixes []string
	for _, kind := range [...]proof.Kind{proof.Branch, proof.Tag, proof.Archive, proof.Tracking} {
		prefixes = append(prefixes, g.Namespace+string(kind))
	}
	refs, err := g.Repo.Refs(ctx, prefixes...)
	if err != nil {
		return side, err
	}
	if place == proof.Clone {
		if side.Remotes, refs, err = g.otherRemotes(ctx, refs); err != nil {
			return side, err
		}
	}
	if place == proof.Server || g.Repo.Bare() {
		head := proof.Ref{Name: proof.RefName(g.Namespace) + git.Head}
		if head.Target, err = g.Repo.Common().SymbolicRef(ctx, head.Name); err != nil {
			return side, err
		}
		refs = append(refs, head)
	}
	for _, ref := range refs {
		side.Refs = append(side.Refs, proof.Ref{Name: g.inside(ref.Name), ID: ref.ID, Target: g.inside(ref.Target)})
	}
	return side, nil
}

// otherRemotes returns the remotes that are not the repository itself, and the refs without the tracking refs of those
// that are. Such a ref only echoes a branch, and goes with the next pruning fetch.
func (g Gate) otherRemotes(ctx context.Context, refs []proof.Ref) ([]string, []proof.Ref, error) {
	remotes := g.Repo.Config.Remotes()
	selves, err := g.Repo.SelfRemotes(ctx)
	for _, self := range selves {
		remotes = slices.DeleteFunc(remotes, func(name string) bool { return name == self })
		refs = slices.DeleteFunc(refs, func(ref proof.Ref) bool { return g.Repo.Config.Tracks(self, ref.Name) })
	}
	return remotes, refs, err
}

// withOtherSpellings adds, to the updates of the repository's own refs, those of the refs that share a file with them.
func (g Gate) withOtherSpellings(ctx context.Context, side proof.Side, updates []proof.Update) ([]proof.Update, error) {
	if side.Place == proof.Remote {
		return updates, nil
	}
	all, spellings := slices.Clone(updates), git.ByFoldedName(side.Refs)
	updated := make(map[proof.RefName]bool, len(updates))
	for _, u := range updates {
		updated[u.Ref] = true
	}
	for _, u := range updates {
		refs := spellings[git.Fold(u.Ref)]
		shared, err := g.Repo.ShareAFile(ctx, g.Namespace, refs)
		if err != nil {
			return updates, err
		}
		for _, ref := range refs {
			if shared && !updated[ref.Name] && ref.Target == "" {
				all, updated[ref.Name] = append(all, proof.Update{Ref: ref.Name, Old: ref.ID, New: u.New}), true
			}
		}
	}
	return all, nil
}

// inside returns a ref's name as it is seen from inside the namespace.
func (g Gate) inside(name proof.RefName) proof.RefName {
	return proof.RefName(strings.TrimPrefix(string(name), g.Namespace))
}

// configure adds the settings to a side.
func (g Gate) configure(side proof.Side) (proof.Side, error) {
	side.InitBranch = g.Repo.Config.Stored().Value("init.defaultbranch")
	read := config.ForClone
	switch side.Place {
	case proof.KeepOnly:
		return side, nil // No setting bears on it, so a broken file does not stop a rename.
	case proof.Server:
		read = config.ForServer
	default:
	}
	settings, err := read(g.Repo)
	side.Protected, side.Withheld = settings.Protects, settings.Withheld
	return side, err
}

// remoteBudget bounds one exchange with a remote, a prompt for a password included.
const remoteBudget = 5 * time.Minute

func withRemoteBudget(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, remoteBudget, fmt.Errorf("the time budget of %s is spent", remoteBudget))
}

// RemoteSide asks the remote for its refs. Tracking refs would not do: they may be stale.
func (g Gate) RemoteSide(ctx context.Context) (proof.Side, error) {
	ctx, cancel := withRemoteBudget(ctx)
	defer cancel()
	refs, err := g.Repo.RemoteRefs(ctx, g.Remote)
	if err != nil {
		err = fmt.Errorf("cannot list the refs of %s: %w", g.Remote, err)
	}
	return proof.Side{Place: proof.Remote, Refs: refs}, err
}

// DecideRemote is Decide for a push. Before it refuses, it fetches what the clone lacks and looks again.
func (g Gate) DecideRemote(ctx context.Context, side proof.Side, updates []proof.Update) Decision {
	d := g.Decide(ctx, side, updates)
	mayChange := func(v proof.Verdict) bool {
		return !v.Allowed() && v.Reason != proof.Undecided && v.Reason != proof.DefaultBranch && v.Reason != proof.ReservedName
	}
	if !slices.ContainsFunc(d.Verdicts, mayChange) {
		return d
	}
	fetched, err := g.FetchLacking(ctx, side, updates)
	if fetched {
		return g.Decide(ctx, side, updates)
	}
	d.Cause = cmp.Or(d.Cause, err)
	return d
}

// FetchLacking fetches the tips that the clone lacks, of the remote's witnesses and of the refs being updated.
func (g Gate) FetchLacking(ctx context.Context, side proof.Side, updates []proof.Update) (fetched bool, err error) {
	updated := make(map[proof.RefName]bool, len(updates))
	for _, u := range updates {
		updated[u.Ref] = true
	}
	var names, lacking []proof.RefName
	var ids []proof.ID
	for _, ref := range side.Refs {
		if ref.Target == "" && (ref.Name.HoldsWork() || updated[ref.Name]) {
			names, ids = append(names, ref.Name), append(ids, ref.ID)
		}
	}
	types, err := g.Repo.Types(ctx, ids)
	for i, kind := range types {
		if kind == "" {
			lacking = append(lacking, names[i])
		}
	}
	if len(lacking) == 0 {
		return false, err
	}
	ctx, cancel := withRemoteBudget(ctx)
	defer cancel()
	if err := g.Repo.FetchObjects(ctx, g.Remote, lacking); err != nil {
		return false, fmt.Errorf("cannot fetch from %s: %w", g.Remote, err)
	}
	return true, nil
}
