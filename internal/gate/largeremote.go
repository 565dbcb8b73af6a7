package gate

import (
	"context"
	"slices"

	"guard.example/guard/proof"
)

// FewRemoteRefs reads a large remote on this machine: the given refs, and those that decide which branch is its default.
// The side is a part of what [Gate.RemoteSide] would list if the remote hid no refs. A hidden one holds work like any other.
func (g Gate) FewRemoteRefs(ctx context.Context, names ...proof.RefName) (_ proof.Side, known bool) {
	if len(names) > fewUpdates {
		return proof.Side{}, false
	}
	refs, known := g.Repo.RemoteRefsInFiles(g.Remote, manyRefs, slices.Concat(names, usualDefaults(g.initBranch()))...)
	if !known {
		return proof.Side{}, false
	}
	upstream, err := g.UpstreamTip(ctx, nil)
	return proof.Side{Place: proof.Remote, Refs: refs, Upstream: upstream}, err == nil
}

// DecideByFewRefs is [Gate.DecideRemote] for the side that FewRemoteRefs has returned. No proof rests on the absence
// of a ref from a partial side, so what this allows the whole list allows too.
func (g Gate) DecideByFewRefs(ctx context.Context, side proof.Side, named []proof.Update, r Request) (_ Decision, proven bool) {
	updates := followSymbolic(side.Refs, named)
	side, err := g.WithSettings(side)
	if err == nil {
		side.Leases, err = g.leases(ctx, r, named, updates)
	}
	if err != nil {
		return Decision{}, false
	}
	d := g.judge(ctx, partial(protectingTargets(side, named, updates)), updates)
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
