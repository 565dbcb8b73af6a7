package prune

import (
	"context"
	"slices"

	"guard.example/guard/proof"
)

// A tracking ref may be stale. It is confirmed if the remote's ref is at its value, or reaches that. To find out the
// latter takes a fetch, so such a ref counts until a proof rests on it, and is looked into only then.

// withoutUnconfirmed returns the side on which no tracking ref vouches unless a remote may confirm it.
func (p *Pruner) withoutUnconfirmed(side proof.Side) proof.Side {
	counts := func(tracking proof.Ref) bool {
		return slices.ContainsFunc(p.answers, func(a *answer) bool { return a.mayConfirm(tracking) })
	}
	side.Unconfirmed = map[proof.RefName]bool{}
	for _, ref := range side.Refs {
		if ref.Name.Kind() == proof.Tracking && ref.Target == "" && !counts(ref) {
			side.Unconfirmed[ref.Name] = true
		}
	}
	if !counts(side.Upstream) {
		side.Upstream = proof.Ref{}
	}
	return side
}

func (a *answer) mayConfirm(tracking proof.Ref) bool {
	reaches, known := a.reaches[tracking]
	return a.copies[tracking.Name].ID != "" && (reaches || !known)
}

// confirm reports whether the remotes confirm every tracking ref that a proof rests on. One that they do not is
// left out from then on.
func (p *Pruner) confirm(ctx context.Context, verdicts []proof.Verdict) bool {
	all := true
	for _, a := range p.answers {
		var moved, sources []proof.Ref
		for _, v := range verdicts {
			source := a.copies[v.Witness.Name]
			if _, known := a.reaches[v.Witness]; source.ID != "" && source.ID != v.Witness.ID && !known {
				moved = append(moved, v.Witness)
				sources = append(sources, proof.Ref{Name: source.Name, ID: source.ID})
			}
		}
		// After a failed fetch or look, the tracking ref is not confirmed, and the branch is archived.
		_, _ = p.gateTo(a.remote).FetchMissing(ctx, sources, nil)
		for i, tracking := range moved {
			a.reaches[tracking], _ = p.Gate.Repo.IsAncestor(ctx, tracking.ID, sources[i].ID)
			all = all && a.reaches[tracking]
		}
	}
	return all
}
