package proof

import (
	"cmp"
	"context"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/landing"
	"guard.example/guard/proof/internal/list"
	"guard.example/guard/proof/internal/tree"
)

// Owners tells whose a commit of a branch is, on a server that knows who pushes.
type Owners func(ctx context.Context, branch RefName, commit ID) (Owner, error)

// Owner is whose a commit is. The zero value is unknown.
type Owner struct {
	// IsPusher says that the account that is pushing was the first to push the commit, and brought it to the branch.
	// A mere copy of such a commit counts too.
	IsPusher bool
	// Other names whoever else it belongs to.
	Other string
}

// own holds if each dropped commit is the pusher's, or needs no lease.
func (e *evaluation) own(ctx context.Context) error {
	for p := range e.needing(Own) {
		if e.side.Place != Server || e.side.Owners == nil || p.old == nil || p.new == nil {
			continue
		}
		r := &rewrite{evaluation: e, pending: p}
		holds, err := r.isPushersOwn(ctx)
		if err != nil {
			return err
		}
		if holds {
			p.grant(Own, Ref{})
		}
	}
	return nil
}

func (r *rewrite) isPushersOwn(ctx context.Context) (_ bool, err error) {
	if r.dropped, err = r.droppedBy(r.pending, nil); err != nil {
		return false, err
	}
	r.leased = map[*graph.Node]bool{}
	var merger string
	for _, n := range r.dropped {
		owner, err := r.side.Owners(ctx, r.Update.Ref, n.ID)
		if err != nil {
			return false, err
		}
		switch {
		case owner.IsPusher:
			r.leased[n] = true
		case len(n.Parents) > 1:
			merger = cmp.Or(merger, owner.Other)
		default:
			r.Others = cmp.Or(r.Others, owner.Other)
		}
	}
	r.Others = cmp.Or(r.Others, merger) // A merge is seldom what stands in the way.
	if len(r.leased) == len(r.dropped) {
		return len(r.leased) > 0, nil
	}
	return r.restIsCarried(ctx)
}

// Copies returns those pairs whose two commits make the same change, as a commit does before and after a clean rebase.
func Copies(ctx context.Context, history History, pairs []Pair) (copies []Pair, _ error) {
	var ids []ID
	for _, pair := range pairs {
		ids = append(ids, pair.From, pair.To)
	}
	g, trees := graph.Open(ctx, history, list.Distinct(ids), nil), tree.NewStore(history)
	defer g.Close()
	for _, pair := range pairs {
		from, to := g.Node(pair.From), g.Node(pair.To)
		for _, n := range []*graph.Node{from, to} {
			if err := g.Settle(n); err != nil {
				return nil, err
			}
		}
		if same, err := landing.AreCopies(ctx, g, trees, from, to); err != nil {
			return nil, err
		} else if same {
			copies = append(copies, pair)
		}
	}
	return copies, nil
}
