package gate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// This file gathers the evidence for a push that only the remote has: its refs and their commits.

// WithRemoteTimeout bounds one exchange with a remote, a prompt for a password included.
func WithRemoteTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	return withBudget(ctx, 5*time.Minute)
}

func withBudget(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("the time budget of %s is spent", limit))
}

// RemoteSide asks the remote for its refs. Tracking refs would not do: they may be stale.
func (g Gate) RemoteSide(ctx context.Context) (proof.Side, error) {
	asking, cancel := WithRemoteTimeout(ctx)
	defer cancel()
	refs, err := g.Repo.RemoteRefs(asking, g.Remote)
	if err != nil {
		return proof.Side{}, fmt.Errorf("cannot list the refs of %s: %w", g.Remote, err)
	}
	upstream, err := g.UpstreamTip(ctx, nil)
	return proof.Side{Place: proof.Remote, Refs: refs, Upstream: upstream}, err
}

// Upstream is the remote by which a clone of a fork knows the original.
const Upstream = "upstream"

// UpstreamTip returns the tracking copy of that remote's default branch, if the gate's remote is another.
// It counts fetched refs that are yet to be stored.
func (g Gate) UpstreamTip(ctx context.Context, fetched []proof.Ref) (proof.Ref, error) {
	if g.Remote.Name == Upstream || !slices.Contains(g.Repo.Config.Remotes(), Upstream) {
		return proof.Ref{}, nil
	}
	side := proof.Side{Place: proof.Clone, Remotes: []string{Upstream}, InitBranch: g.initBranch()}
	same, err := g.Repo.SameRepository(ctx, Upstream, g.Remote)
	if same || err != nil {
		return proof.Ref{}, err
	}
	if side.Refs, err = g.Repo.Refs(ctx, string(proof.Tracking)+Upstream+"/"); err != nil {
		return proof.Ref{}, err
	}
	side.Refs = append(side.Refs, fetched...) // Of two with one name, the later counts.
	defaults := side.DefaultBranches()
	if len(defaults) == 0 {
		return proof.Ref{}, nil
	}
	return git.ByName(side.Refs)[defaults[0]], nil
}

// FetchMissing fetches the tips that the clone lacks, of those of the remote's refs that can vouch or are being updated.
func (g Gate) FetchMissing(ctx context.Context, refs []proof.Ref, updates []proof.Update) (fetched bool, _ error) {
	updated := namesOf(updates)
	return g.fetch(ctx, g.Remote, slices.DeleteFunc(slices.Clone(refs), func(ref proof.Ref) bool {
		return ref.Target != "" || !ref.Name.HoldsWork() && !updated[ref.Name]
	}))
}

// fetch gets the history of those of a remote's refs whose tips the clone lacks.
func (g Gate) fetch(ctx context.Context, remote git.Remote, refs []proof.Ref) (fetched bool, _ error) {
	lacking, err := g.lacking(ctx, refs)
	if len(lacking) == 0 {
		return false, err
	}
	ctx, cancel := WithRemoteTimeout(ctx)
	defer cancel()
	if err := g.Repo.FetchObjects(ctx, remote, slices.Sorted(maps.Keys(git.ByName(lacking)))); err != nil {
		return false, fmt.Errorf("cannot fetch from %s: %w", remote, err)
	}
	return true, nil
}

func (g Gate) lacking(ctx context.Context, refs []proof.Ref) ([]proof.Ref, error) {
	missing, err := g.Repo.Missing(ctx, git.IDs(refs))
	return slices.DeleteFunc(slices.Clone(refs), func(ref proof.Ref) bool { return !missing[ref.ID] }), err
}

// fetchAndJudgeAgain fetches the commits that could turn a refusal, the likeliest first. They stay in the
// clone only if the push is allowed: they may be a history from which the user has just purged a secret.
func (g Gate) fetchAndJudgeAgain(ctx context.Context, d Decision) (_ Decision, err error) {
	if d.Allowed() || noFetchCanHelp(d) {
		return d, nil
	}
	quarantine, err := g.Repo.Quarantine()
	if err != nil {
		return d, err
	}
	defer quarantine.Discard()
	g.Repo = quarantine.Repo
	updates := Updates(d.Verdicts)
	for _, gather := range [...]func(context.Context, *Decision) (bool, error){g.fetchTips, g.fetchWitnesses, g.addPulls} {
		if d.Allowed() || noFetchCanHelp(d) {
			break
		}
		more, err := gather(ctx, &d)
		d.Cause = cmp.Or(d.Cause, err)
		if more {
			d = g.judge(ctx, d.Side, updates)
		}
	}
	if d.Allowed() && !g.DryRun {
		return d, quarantine.Admit()
	}
	d.Summaries = g.Summaries(ctx, d)
	return d, nil
}

// noFetchCanHelp reports whether some update stays refused whatever commits the remote has.
func noFetchCanHelp(d Decision) bool {
	hasArchive := slices.ContainsFunc(d.Side.Refs, func(ref proof.Ref) bool { return ref.Name.Kind() == proof.Archive })
	refused := d.Refused()
	return !slices.ContainsFunc(refused, func(v proof.Verdict) bool { return v.Reason != proof.Undecided }) ||
		slices.ContainsFunc(refused, func(v proof.Verdict) bool {
			return v.Reason == proof.DefaultBranch || v.Reason == proof.ReservedName || v.Reason == proof.NeedsArchive && !hasArchive
		})
}

// fetchTips fetches the refused refs and, unless only an archive could help them, the default and protected branches.
func (g Gate) fetchTips(ctx context.Context, d *Decision) (bool, error) {
	defaults, refused := d.Side.DefaultBranches(), namesOf(Updates(d.Refused()))
	needsArchive := func(name proof.RefName) bool { return slices.Contains(defaults, name) || d.Side.IsProtected(name) }
	mayBeContained := slices.ContainsFunc(d.Refused(), func(v proof.Verdict) bool {
		return !needsArchive(v.Update.Ref) && v.Reason != proof.Annotated
	})
	return g.fetch(ctx, g.Remote, slices.DeleteFunc(slices.Clone(d.Side.Refs), func(ref proof.Ref) bool {
		return !refused[ref.Name] && (!mayBeContained || !needsArchive(ref.Name))
	}))
}

// fetchWitnesses fetches the other refs that could vouch.
func (g Gate) fetchWitnesses(ctx context.Context, d *Decision) (bool, error) {
	reasons := map[proof.Reason]bool{}
	for _, v := range d.Refused() {
		reasons[v.Reason] = true
	}
	return g.FetchMissing(ctx, slices.DeleteFunc(slices.Clone(d.Side.Refs), func(ref proof.Ref) bool {
		return !reasons[proof.Unproven] && (!reasons[proof.NeedsArchive] || ref.Name.Kind() != proof.Archive)
	}), nil)
}

// addPulls lets the remote's pull refs vouch, if the push only deletes one branch.
func (g Gate) addPulls(ctx context.Context, d *Decision) (_ bool, err error) {
	if v := d.Verdicts[0]; len(d.Verdicts) > 1 || v.Reason != proof.Unproven {
		return false, nil
	}
	d.Side.Pulls, err = g.FetchPulls(ctx, g.Remote, d.Side.Refs, *d)
	return len(d.Side.Pulls) > 0, err
}
