package proof

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"strings"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/landing"
	"guard.example/guard/proof/internal/list"
	"guard.example/guard/proof/internal/memo"
)

// This file is the lease in a clone: each commit that a push drops was seen and is yours.

// rewrite is a forced push of one branch.
type rewrite struct {
	*evaluation
	*pending
	// lease has its reflogs cut down to the old tip if isCut is set.
	lease  Lease
	isCut  bool
	people People
	// address is yours.
	address string
	// dropped holds the commits that neither the new tip nor a lasting ref reaches, the newest first.
	dropped []*graph.Node
	// first and last hold, for each commit that was once on the branch being pushed, the positions in its reflog of
	// the first and the last tip to reach it.
	first, last map[*graph.Node]int
	authorships map[*graph.Node]Authorship
	// inTrackedTips holds what versionsIn has read of each tip.
	inTrackedTips memo.Map[*graph.Node, map[Signature][]*graph.Node]
}

// errReflogsCut ends an evaluation that needs the reflogs which it has left out.
var errReflogsCut = errors.New("the lease needs whole reflogs")

// leaseOf returns an update's lease. A reflog may be long, and reach far down in history. But if the branch has been at
// the old tip, that one entry shows every dropped commit to be seen, which is all that your own commits need.
func (e *evaluation) leaseOf(u Update) (_ Lease, isCut bool) {
	lease := e.side.Leases[u.Ref]
	if isCut = e.cutsReflogs && slices.Contains(lease.Held, u.Old); isCut {
		lease.Held, lease.Tracked = []ID{u.Old}, nil
	}
	return lease, isCut
}

// heldLease is only a fallback, because a server must be told of a lease, and can nearly always find another proof for itself.
func (e *evaluation) heldLease(ctx context.Context) error {
	people, knowsPeople := e.history.(People)
	for p := range e.needing(Leased) {
		if e.side.Place != Remote || p.old == nil || p.new == nil || !knowsPeople {
			continue
		}
		r := &rewrite{evaluation: e, pending: p, people: people, authorships: map[*graph.Node]Authorship{}}
		r.lease, r.isCut = e.leaseOf(p.Update)
		holds, err := r.holds(ctx)
		if err != nil {
			return err
		}
		if holds {
			p.fallback = Leased
		}
	}
	return nil
}

func (r *rewrite) holds(ctx context.Context) (_ bool, err error) {
	if r.dropped, err = r.droppedBy(r.pending, nil); err != nil {
		return false, err
	}
	if r.address, err = r.people.Address(ctx); err != nil {
		return false, err
	}
	if err := r.readAuthorships(ctx, r.dropped); err != nil {
		return false, err
	}
	r.leased = map[*graph.Node]bool{}
	if err := r.leaseOwn(); err != nil || len(r.leased) == len(r.dropped) {
		return err == nil, err
	}
	if r.isCut {
		return false, errReflogsCut
	}
	if err := r.leaseVersions(ctx); err != nil || len(r.leased) == len(r.dropped) {
		return err == nil, err
	}
	if i := slices.IndexFunc(r.dropped, func(n *graph.Node) bool { return !r.leased[n] && !r.isYours(n) }); i >= 0 {
		r.Others = r.nameOfOther(r.dropped[i])
	}
	return r.restIsCarried(ctx)
}

// leaseOwn leases the commits that were seen, and that you both wrote and committed.
func (r *rewrite) leaseOwn() error {
	if err := r.findPositions(r.dropped); err != nil {
		return err
	}
	deploys, err := r.deploys()
	if err != nil {
		return err
	}
	pushed := r.graph.Reach(list.Distinct([]*graph.Node{r.commit(r.lease.Pushed)})...)
	for _, n := range r.dropped {
		_, seen := r.first[n]
		seen = seen || r.lease.Named == r.Update.Old
		if !seen && deploys {
			if seen, err = pushed.Has(n); err != nil {
				return err
			}
		}
		if seen && r.isYours(n) {
			r.leased[n] = true
		}
	}
	return nil
}

// deploys reports whether the push replaces what this clone has pushed with something that was not built on it.
// Such a source has no reflog that could show the old tip.
func (r *rewrite) deploys() (bool, error) {
	if r.lease.Pushed == "" || r.lease.NoBranch {
		return r.lease.Pushed != "", nil
	}
	bases, err := r.graph.MergeBases([]*graph.Node{r.old}, r.new)
	if len(bases) > 0 || err != nil {
		return false, err
	}
	// Two histories may meet below the edge of a shallow clone.
	history, err := graph.Collect(r.new, func(*graph.Node) (bool, error) { return false, nil })
	return !slices.ContainsFunc(history, func(n *graph.Node) bool { return n.Shallow }), err
}

// findPositions works out when commits came to the branch and left it. The answer is exact for those given.
func (r *rewrite) findPositions(commits []*graph.Node) error {
	for _, n := range commits {
		if err := r.graph.Settle(n); err != nil {
			return err
		}
	}
	r.first, r.last = firstToReach(slices.All(r.heldTips())), firstToReach(slices.Backward(r.heldTips()))
	return nil
}

func firstToReach(tips iter.Seq2[int, *graph.Node]) map[*graph.Node]int {
	first := map[*graph.Node]int{}
	for i, tip := range tips {
		graph.Walk(tip, func(n *graph.Node) bool {
			_, reached := first[n]
			if !reached {
				first[n] = i
			}
			return !reached
		})
	}
	return first
}

func (r *rewrite) heldTips() (tips []*graph.Node) {
	for _, id := range r.lease.Held {
		if tip := r.commit(id); tip != nil {
			tips = append(tips, tip)
		}
	}
	return tips
}

func (r *rewrite) readAuthorships(ctx context.Context, commits []*graph.Node) error {
	ids := make([]ID, len(commits))
	for i, n := range commits {
		ids[i] = n.ID
	}
	authorships, err := r.people.Authorships(ctx, ids)
	for i, a := range authorships {
		r.authorships[commits[i]] = a
	}
	return err
}

func (r *rewrite) isYou(s Signature) bool {
	return r.address != "" && strings.EqualFold(s.Address, r.address)
}

func (r *rewrite) isYours(n *graph.Node) bool {
	return r.isYou(r.authorships[n].Author) && r.isYou(r.authorships[n].Committer)
}

func (r *rewrite) nameOfOther(n *graph.Node) string {
	other := r.authorships[n].Author
	if r.isYou(other) {
		other = r.authorships[n].Committer
	}
	return other.Name + " <" + other.Address + ">"
}

// restIsCarried reports whether each dropped commit without a lease is a clean merge, or has landed in the new tip.
func (r *rewrite) restIsCarried(ctx context.Context) (bool, error) {
	isDropped := make(map[*graph.Node]bool, len(r.dropped))
	for _, n := range r.dropped {
		isDropped[n] = true
	}
	var staying []*graph.Node
	for _, n := range r.dropped {
		staying = append(staying, slices.DeleteFunc(slices.Clone(n.Parents), func(parent *graph.Node) bool { return isDropped[parent] })...)
	}
	branches, err := landing.Open(r.graph, r.trees, r.new, list.Distinct(staying), []*graph.Node{r.old})
	if err != nil {
		return false, err
	}
	b := branches[0]
	b.Leased = r.leased
	// With refs left out, a commit that lasts may count as dropped. A run could then cancel it against its revert.
	if !slices.Contains(r.side.Withheld, Carried) && !r.side.Partial {
		r.unfinished = cmp.Or(r.unfinished, r.search.Land(ctx, b)[b])
		return b.Landing() != nil, nil
	}
	for skipped := true; skipped && b.Next() < b.Len() && err == nil; {
		skipped, err = b.Skip(ctx)
	}
	return b.Landing() != nil && err == nil, err
}
