package proof

import (
	"context"
	"slices"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/landing"
	"guard.example/guard/proof/internal/lines"
	"guard.example/guard/proof/internal/list"
	"guard.example/guard/proof/internal/memo"
	"guard.example/guard/proof/internal/object"
	"guard.example/guard/proof/internal/tree"
)

// versions are the commits with one author and author date, which an amend and a rebase keep. Usually they are the
// versions of one commit, but a script makes many in one second.
type versions struct {
	*rewrite
	// replaced are those that only the old tip reaches, and added those that only the new tip does. held are those that
	// the branch being pushed has had, outside the old tip's history.
	replaced, added, held []*graph.Node
	// next maps a replaced commit to the added one that stands for it.
	next    map[*graph.Node]*graph.Node
	changes map[*graph.Node][]object.Change
	// edits holds a number that is the same for commits which add and remove the same lines, wherever and in whichever order.
	edits map[*graph.Node]uint64
	// current says which versions make the same change as a replaced commit.
	current memo.Map[*graph.Node, bool]
	// undone holds the results of lastUndone.
	undone memo.Map[int, int]
}

// leaseVersions leases the dropped commits whose next version is in the new tip, and the copies of commits that would
// have a lease themselves. A forge leaves such copies when it rebases a request.
func (r *rewrite) leaseVersions(ctx context.Context) error {
	groups, err := r.versionsByAuthor(ctx)
	if err != nil {
		return err
	}
	unleased := slices.DeleteFunc(slices.Clone(r.dropped), func(n *graph.Node) bool { return r.leased[n] })
	r.readAhead(ctx, unleased, groups)
	for _, n := range unleased {
		v := groups[r.authorships[n].Author]
		if err := v.pair(ctx); err != nil {
			return err
		}
		leased, err := list.Any(append([]*graph.Node{n}, v.held...), func(original *graph.Node) (bool, error) {
			if v.edits[original] != v.edits[n] {
				return false, nil
			}
			if has, err := v.hasLease(ctx, original, v.next[n]); !has || original == n {
				return has, err
			}
			if areCopies, err := landing.AreCopies(ctx, r.graph, r.trees, n, original); !areCopies || err != nil {
				return false, err
			}
			return v.isMereCopy(ctx, n, original)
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

// readAhead reads in one batch what pair will need for the commits. What fails here fails again there.
func (r *rewrite) readAhead(ctx context.Context, commits []*graph.Node, groups map[Signature]*versions) {
	var wanted []*versions
	for _, n := range commits {
		wanted = append(wanted, groups[r.authorships[n].Author])
	}
	var all []*graph.Node
	for _, v := range list.Distinct(wanted) {
		all = append(all, v.compared()...)
	}
	_, _ = r.readDiffs(ctx, all)
}

// compared returns the versions whose edits matter. None do if the replaced ones have no other.
func (v *versions) compared() []*graph.Node {
	if len(v.added)+len(v.held) == 0 {
		return nil
	}
	return slices.Concat(v.replaced, v.added, v.held)
}

func (r *rewrite) versionsByAuthor(ctx context.Context) (map[Signature]*versions, error) {
	replaced, err := r.byAuthor(ctx, []*graph.Node{r.old}, r.new)
	if err != nil {
		return nil, err
	}
	added, err := r.byAuthor(ctx, []*graph.Node{r.new}, r.old)
	if err != nil {
		return nil, err
	}
	held, err := r.byAuthor(ctx, r.heldTips(), r.old)
	if err != nil {
		return nil, err
	}
	var involved []*graph.Node
	groups := map[Signature]*versions{}
	for author := range replaced {
		groups[author] = &versions{rewrite: r, replaced: replaced[author], added: added[author], held: held[author]}
		involved = append(append(involved, added[author]...), held[author]...)
	}
	return groups, r.findPositions(involved)
}

// byAuthor returns the commits that the tips reach and another does not, by author and author date, the oldest first.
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

// pair gives each replaced commit at most one added one, and none twice. It takes the surest pairs first.
func (v *versions) pair(ctx context.Context) error {
	if v.next != nil {
		return nil
	}
	v.next, v.changes, v.edits = map[*graph.Node]*graph.Node{}, map[*graph.Node][]object.Change{}, map[*graph.Node]uint64{}
	if err := v.readEdits(ctx, v.compared()); err != nil {
		return err
	}
	free := slices.Clone(v.added)
	for _, match := range [...]func(a, b *graph.Node) bool{v.sameEdit, v.sameSubject, v.shareAFile} {
		for _, old := range v.replaced {
			if i := slices.IndexFunc(free, func(n *graph.Node) bool { return v.next[old] == nil && match(old, n) }); i >= 0 {
				v.next[old] = free[i]
				free = slices.Delete(free, i, i+1)
			}
		}
	}
	return nil
}

func (v *versions) readEdits(ctx context.Context, commits []*graph.Node) error {
	commits = slices.DeleteFunc(list.Distinct(commits), func(n *graph.Node) bool { _, known := v.edits[n]; return known })
	diffs, err := v.readDiffs(ctx, commits)
	if err != nil {
		return err
	}
	for i, n := range commits {
		changes := diffs[i]
		delta, err := v.trees.NetDelta(ctx, changes)
		if err != nil {
			return err
		}
		sum := lines.Sum(delta.Added) - lines.Sum(delta.Removed)
		for _, change := range changes {
			sum += uint64(change.New.Mode) - uint64(change.Old.Mode)
		}
		v.changes[n], v.edits[n] = changes, sum
	}
	return nil
}

// readDiffs returns what each commit changes, and reads all their blobs. A partial clone then fetches them together.
func (r *rewrite) readDiffs(ctx context.Context, commits []*graph.Node) ([][]object.Change, error) {
	diffs, err := r.trees.CommitDiffs(ctx, commits, nil)
	if err != nil {
		return nil, err
	}
	return diffs, r.trees.ReadSums(ctx, tree.FilesOf(slices.Concat(diffs...)))
}

func (v *versions) sameEdit(a, b *graph.Node) bool { return v.edits[a] == v.edits[b] }

func (v *versions) sameSubject(a, b *graph.Node) bool {
	return v.authorships[a].Subject == v.authorships[b].Subject
}

func (v *versions) shareAFile(a, b *graph.Node) bool {
	return slices.ContainsFunc(v.changes[a], func(ours object.Change) bool {
		return slices.ContainsFunc(v.changes[b], func(theirs object.Change) bool {
			return ours.Path == theirs.Path || object.Exists(ours.New) && ours.New.ID == theirs.New.ID
		})
	})
}

// hasLease reports whether a commit was once on the branch, and is yours or is followed by the version next, if any.
func (v *versions) hasLease(ctx context.Context, n, next *graph.Node) (bool, error) {
	if _, seen := v.first[n]; !seen || !v.isYours(n) && (next == nil || !v.cameAfter(n, next)) {
		return false, nil
	}
	// A commit of yours may be somebody else's amend, which you have only rebased.
	if back, err := v.wentBack(ctx, n); back || err != nil {
		return false, err
	}
	if v.isYours(n) || v.isYou(v.authorships[next].Committer) || v.sameSubject(n, next) {
		return true, nil
	}
	// A commit that only came with a rebase on the default branch is no version of anything here.
	_, inDefault, err := v.containers.holding(next, v.Update.Ref)
	return !inDefault && v.knowsContainers && err == nil, err
}

// cameAfter reports whether next first came to the branch after n. If the branch was only reset to it, as to a backup,
// it may be older than the reflog shows, and the dates decide.
func (v *versions) cameAfter(n, next *graph.Node) bool {
	if v.first[next] <= v.first[n] {
		return false
	}
	made := slices.Contains(v.lease.Made, v.heldTips()[v.first[next]].ID)
	return made || v.authorships[next].Committer.Time >= v.authorships[n].Committer.Time
}
