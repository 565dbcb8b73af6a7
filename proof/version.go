package proof

import (
	"cmp"
	"context"
	"slices"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/landing"
	"guard.example/guard/proof/internal/list"
	"guard.example/guard/proof/internal/object"
	"guard.example/guard/proof/internal/tree"
)

// An amend or a rebase keeps a commit's author and author date. That is how the versions of one commit are told.

// leaseVersions leases the dropped commits whose next version is in the new tip, and the copies of commits that would
// have a lease themselves. A forge leaves such copies when it rebases a request.
func (r *rewrite) leaseVersions(ctx context.Context) error {
	replaced, err := r.byAuthor(ctx, []*graph.Node{r.old}, r.new)
	if err != nil {
		return err
	}
	added, err := r.byAuthor(ctx, []*graph.Node{r.new}, r.old)
	if err != nil {
		return err
	}
	former, err := r.byAuthor(ctx, r.heldTips(), r.old)
	if err != nil {
		return err
	}
	var involved []*graph.Node
	next := map[*graph.Node]*graph.Node{}
	for _, n := range r.dropped {
		if author := r.authorships[n].Author; !r.leased[n] && replaced[author] != nil {
			involved = slices.Concat(involved, added[author], former[author])
			if err := r.pair(ctx, replaced[author], added[author], next); err != nil {
				return err
			}
			delete(replaced, author)
		}
	}
	if err := r.findArrivals(involved); err != nil {
		return err
	}
	for _, n := range r.dropped {
		if r.leased[n] {
			continue
		}
		leased, err := list.Any(append([]*graph.Node{n}, former[r.authorships[n].Author]...), func(original *graph.Node) (bool, error) {
			if has, err := r.hasLease(original, next[n], former[r.authorships[n].Author]); !has || original == n {
				return has, err
			}
			return landing.AreCopies(ctx, r.graph, r.trees, n, original)
		})
		if err != nil {
			return err
		}
		if leased {
			r.leased[n] = true
		}
	}
	return nil
}

// byAuthor returns the commits that the tips reach and another does not, by author and author date.
func (r *rewrite) byAuthor(ctx context.Context, tips []*graph.Node, without *graph.Node) (map[Signature][]*graph.Node, error) {
	var commits []*graph.Node
	excluded, found := r.graph.Reach(without), map[*graph.Node]bool{}
	for _, tip := range tips {
		more, err := graph.Collect(tip, func(n *graph.Node) (bool, error) {
			if found[n] {
				return true, nil
			}
			found[n] = true
			return excluded.Has(n)
		})
		if err != nil {
			return nil, err
		}
		commits = append(commits, more...)
	}
	err := r.readAuthorships(ctx, commits)
	groups := map[Signature][]*graph.Node{}
	for _, n := range slices.Backward(commits) {
		groups[r.authorships[n].Author] = append(groups[r.authorships[n].Author], n)
	}
	return groups, err
}

// pair gives each of the old commits at most one of the new ones, and none twice. A script makes many commits in one
// second, so the surest pairs are taken first.
func (r *rewrite) pair(ctx context.Context, olds, news []*graph.Node, next map[*graph.Node]*graph.Node) error {
	taken := map[*graph.Node]bool{}
	sameSubject := func(a, b *graph.Node) (bool, error) { return r.authorships[a].Subject == r.authorships[b].Subject, nil }
	samePath := func(a, b *graph.Node) (bool, error) { return r.shareAPath(ctx, a, b) }
	copies := func(a, b *graph.Node) (bool, error) {
		if shares, err := samePath(a, b); !shares || len(olds) == 1 {
			return shares, err
		}
		return landing.AreCopies(ctx, r.graph, r.trees, a, b)
	}
	for _, match := range [...]func(a, b *graph.Node) (bool, error){copies, sameSubject, samePath} {
		for _, old := range olds {
			for i := 0; i < len(news) && next[old] == nil; i++ {
				if taken[news[i]] {
					continue
				}
				if matches, err := match(old, news[i]); err != nil || ctx.Err() != nil {
					return cmp.Or(err, context.Cause(ctx))
				} else if matches {
					next[old], taken[news[i]] = news[i], true
				}
			}
		}
	}
	return nil
}

func (r *rewrite) shareAPath(ctx context.Context, a, b *graph.Node) (bool, error) {
	diffs, err := r.trees.Diffs(ctx, []tree.Pair{tree.Own(a), tree.Own(b)}, nil)
	if err != nil {
		return false, err
	}
	paths := map[Path]bool{}
	for _, change := range diffs[0] {
		paths[change.Path] = true
	}
	return slices.ContainsFunc(diffs[1], func(change object.Change) bool { return paths[change.Path] }), nil
}

// hasLease reports whether a commit was once on the branch, and is yours or is followed by the version next, if any.
// former holds the other versions that the branch has had.
func (r *rewrite) hasLease(n, next *graph.Node, former []*graph.Node) (bool, error) {
	arrival, seen := r.arrivals[n]
	if !seen || r.isYours(n) || next == nil {
		return seen && r.isYours(n), nil
	}
	// Undoing a pull brings an earlier version back. The dates tell that too, where the reflog has been cut short.
	before, after := r.authorships[n].Committer, r.authorships[next].Committer
	// And whatever is then made of that earlier version does not follow this one.
	cameBack := func(other *graph.Node) bool {
		return r.arrivals[other] < arrival && r.departures[other] > r.departures[n]
	}
	if r.arrivals[next] <= arrival || after.Time < before.Time || slices.ContainsFunc(former, cameBack) {
		return false, nil
	}
	if r.isYou(after) || len(r.containers.tips) == 0 {
		return r.isYou(after), nil
	}
	// A commit that came with a rebase on another branch is no version of anything here.
	_, elsewhere, err := r.lasting.holding(next, r.Update.Ref)
	return !elsewhere && err == nil, err
}
