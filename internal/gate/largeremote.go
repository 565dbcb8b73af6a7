package gate

import (
	"context"
	"os"
	"slices"
	"time"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/state"
	"guard.example/guard/proof"
)

// This file spares a push the list of a large remote's refs. The clone remembers only what is worth asking for.
// All evidence comes from the remote's answer.

// manyRemoteRefs take longer to list than it takes to connect once more, where a few turn out not to do.
const manyRemoteRefs = 10_000

// largeRemoteFile holds the ref that a large remote's HEAD led to when it was last listed.
func (g Gate) largeRemoteFile() string { return "large/" + state.Name(git.Redact(g.Remote.URL)) }

// listsAllFile stands for a large remote that has failed to list a few refs, as one does over the older protocol.
// It is not asked for few again within listsAllFor.
func (g Gate) listsAllFile() string { return g.largeRemoteFile() + ".all" }

const listsAllFor = 24 * time.Hour

// RemoteSideForPush is [Gate.RemoteSide], and notes whether the next push should ask for less.
func (g Gate) RemoteSideForPush(ctx context.Context) (proof.Side, error) {
	side, err := g.RemoteSide(ctx)
	// If the note is missing or wrong, that only takes time.
	switch {
	case err != nil || g.DryRun:
	case len(side.Refs) > manyRemoteRefs:
		_ = g.state().Write(g.largeRemoteFile(), []byte(symbolicTargets(side.Refs)[git.Head]))
	default:
		_ = os.Remove(g.state().Path(g.largeRemoteFile()))
	}
	return side, err
}

// FewRemoteRefs asks a remote that is known to be large for the given refs, and for those that decide which branch is
// its default. The side is a part of the whole, and holds the target of each symbolic ref in it.
func (g Gate) FewRemoteRefs(ctx context.Context, names ...proof.RefName) (_ proof.Side, known bool) {
	lastDefault, err := os.ReadFile(g.state().Path(g.largeRemoteFile()))
	if err != nil || len(names) > fewUpdates || g.state().Fresh(g.listsAllFile(), listsAllFor) {
		return proof.Side{}, false
	}
	names = slices.Concat(names, usualDefaults(g.initBranch()), []proof.RefName{git.Head})
	if len(lastDefault) > 0 {
		names = append(names, proof.RefName(lastDefault))
	}
	asking, cancel := WithRemoteTimeout(ctx)
	defer cancel()
	refs, known := g.Repo.NamedRemoteRefs(asking, g.Remote, names)
	if !known && !g.DryRun {
		_ = g.state().Write(g.listsAllFile(), nil) // Without it the remote is only asked in vain again.
	}
	listed := git.ByName(refs)
	if !known || slices.ContainsFunc(refs, func(ref proof.Ref) bool { return ref.Target != "" && listed[ref.Target].ID == "" }) {
		return proof.Side{}, false
	}
	upstream, err := g.UpstreamTip(ctx, nil)
	return proof.Side{Place: proof.Remote, Refs: refs, Upstream: upstream}, err == nil
}

// DecideByFewRefs is [Gate.DecideRemote] for the side that FewRemoteRefs has returned. A ref that is left out could
// only have vouched, so what this allows the whole list allows too.
func (g Gate) DecideByFewRefs(ctx context.Context, side proof.Side, named []proof.Update, r Request) (_ Decision, proven bool) {
	updates := followSymbolic(side.Refs, named)
	side, err := g.WithSettings(side)
	if err == nil {
		side.Leases, err = g.leases(ctx, r, named, updates)
	}
	if err != nil {
		return Decision{}, false
	}
	d := g.judge(ctx, withoutRetained(side), updates)
	return d, d.Allowed()
}

// decideOnLargeRemote serves rewrites alone. The witness of a deletion is too often another ref, or not fetched yet.
func (g Gate) decideOnLargeRemote(ctx context.Context, r Request, updates []proof.Update) (_ Decision, proven bool) {
	if !onlyRewriteBranches(updates) {
		return Decision{}, false
	}
	names := make([]proof.RefName, len(updates))
	for i, u := range updates {
		names[i] = u.Ref
	}
	side, known := g.FewRemoteRefs(ctx, names...)
	if !known || mismatchWith(side, updates) != nil {
		return Decision{}, false
	}
	return g.DecideByFewRefs(ctx, side, updates, r)
}
