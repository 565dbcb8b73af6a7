package proof

import (
	"cmp"
	"context"
	"maps"
	"slices"
)

// branch is what a target lacks of one tip, as steps along first parents, oldest first.
type branch struct {
	*target
	steps []step
	// landed holds, for each path, the commit in which the latest run to touch it has landed.
	landed map[Path]*node
	// stuck marks the steps from which the rest of the branch is known not to land.
	stuck []bool
}

// step is a commit on the first-parent line, with the side branches that it merges.
type step struct {
	commit *node
	side   []*node
	// merged is the newest commit of the target that the step merges, if any.
	merged *node
	// mergeBase is set if the step merges that commit and nothing else, over this one merge base.
	mergeBase *node
}

// newBranch returns nil if the tip cannot be cut into runs that each have a base.
func (t *target) newBranch(tip *node) *branch {
	var line []*node
	fork := tip
	for ; fork != nil && !t.has.has(fork); fork = fork.firstParent() {
		line = append(line, fork)
	}
	b := &branch{target: t, landed: map[Path]*node{}, stuck: make([]bool, len(line)+1)}
	seen := map[*node]bool{}
	bases := distinct([]*node{fork})
	for _, commit := range slices.Backward(line) {
		st, merged := t.newStep(commit, seen)
		merged = slices.DeleteFunc(t.newest(merged), func(n *node) bool { return t.reachedBy(bases, n) })
		cut := commit.shallow || slices.ContainsFunc(st.side, func(n *node) bool { return n.shallow })
		if cut || len(merged) > 1 {
			return nil
		}
		if len(merged) == 1 {
			before := bases
			st.merged, bases = merged[0], t.newest(append(merged, bases...))
			if len(before) == 1 && len(bases) == 1 && len(commit.parents) == 2 && commit.parents[1] == st.merged {
				st.mergeBase = before[0]
			}
		}
		b.steps = append(b.steps, st)
	}
	if len(b.steps) == 0 {
		return nil
	}
	return b
}

// newStep also returns the commits of the target at which the step's side branches end.
func (t *target) newStep(commit *node, seen map[*node]bool) (st step, merged []*node) {
	st.commit, seen[commit] = commit, true
	for _, parent := range commit.parents[min(1, len(commit.parents)):] {
		walk(parent, func(n *node) bool {
			switch {
			case seen[n]:
				return false
			case t.has.has(n):
				seen[n], merged = true, append(merged, n)
				return false
			default:
				seen[n], st.side = true, append(st.side, n)
				return true
			}
		})
	}
	return st, merged
}

// newest returns the commits that none of the others reaches.
func (t *target) newest(commits []*node) []*node {
	var newest []*node
	for _, n := range commits {
		if !t.reachedBy(newest, n) {
			newest = append(slices.DeleteFunc(newest, func(other *node) bool { return t.graph.reaches(n, other) }), n)
		}
	}
	return newest
}

func (t *target) reachedBy(tips []*node, n *node) bool {
	return slices.ContainsFunc(tips, func(tip *node) bool { return t.graph.reaches(tip, n) })
}

// whole returns the branch as a single run.
func (b *branch) whole(ctx context.Context) (*run, error) {
	r := newRun(b.steps[0].commit.firstParent())
	for _, st := range b.steps {
		if err := r.extend(ctx, b.search, st); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// landWhole looks for a squash that leaves some file exactly as the branch has it.
func (b *branch) landWhole(ctx context.Context) (*node, error) {
	r, err := b.whole(ctx)
	if err != nil {
		return nil, err
	}
	return b.land(ctx, r, len(r.edits), b.index.sameResult)
}

// landInRuns looks for any squash of the whole branch, and then for a cut into runs that all land.
func (b *branch) landInRuns(ctx context.Context) (*node, error) {
	r, err := b.whole(ctx)
	if err != nil {
		return nil, err
	}
	if landing, err := b.land(ctx, r, len(r.edits), b.index.sameEdit); landing != nil || err != nil {
		return landing, err
	}
	if landing, err := b.landFrom(ctx, 0, nil); landing != nil || err != nil {
		return landing, err
	}
	if landing, err := b.land(ctx, r, len(r.edits), b.ownEdits(r)); landing != nil || err != nil {
		return landing, err
	}
	return b.land(ctx, r, 1, b.anyEdit(r))
}

// probes is how many of a partial run's paths are looked up. A landing changes nearly all of them.
const probes = 4

// longerRuns is how much longer a run is tried, once a shorter one has landed and led nowhere.
// Without a bound, refusing a long rebase takes time in the square of its length.
const longerRuns = 128

// landFrom lands the steps from start on, given the last landing so far, and returns the last landing of all.
func (b *branch) landFrom(ctx context.Context, start int, last *node) (*node, error) {
	if start == len(b.steps) {
		return last, nil
	}
	if b.stuck[start] {
		return nil, nil
	}
	first := b.steps[start]
	if clean, err := b.isCleanMerge(ctx, first); err != nil {
		return nil, err
	} else if clean {
		if final, err := b.landFrom(ctx, start+1, cmp.Or(last, first.merged)); final != nil || err != nil {
			return final, err
		}
	}
	r := newRun(first.commit.firstParent())
	for end, limit := start+1, len(b.steps); end <= limit; end++ {
		if err := r.extend(ctx, b.search, b.steps[end-1]); err != nil {
			return nil, err
		}
		if b.stuck[end] {
			continue
		}
		if final, err := b.landThenFrom(ctx, r, end); final != nil || err != nil {
			return final, err
		}
		if b.stuck[end] {
			limit = min(limit, end+longerRuns)
		}
	}
	b.stuck[start] = true
	return nil, nil
}

// landThenFrom lands a run, and after it the steps from next on.
func (b *branch) landThenFrom(ctx context.Context, r *run, next int) (*node, error) {
	landing, err := b.land(ctx, r, probes, b.index.sameEdit)
	if landing == nil {
		return nil, err
	}
	before := make(map[Path]*node, len(r.edits))
	for path := range r.edits {
		before[path], b.landed[path] = b.landed[path], landing
	}
	defer maps.Copy(b.landed, before)
	return b.landFrom(ctx, next, landing)
}

// isCleanMerge reports whether a step merges the target and adds nothing of its own.
func (b *branch) isCleanMerge(ctx context.Context, st step) (bool, error) {
	if st.mergeBase == nil {
		return false, nil
	}
	own, err := b.diff(ctx, between(st.mergeBase, st.commit.parents[0]))
	if err != nil {
		return false, err
	}
	result, err := b.diff(ctx, between(st.merged, st.commit))
	if err != nil {
		return false, err
	}
	r := newRun(st.mergeBase)
	r.touch(result)
	r.apply(st.commit.parents[0], own)
	files, err := b.replay(ctx, r, st.merged, st.commit)
	return files != nil, err
}
