package pusher

import (
	"context"
	"slices"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/keep"
	"guard.example/guard/proof"
)

// mostUnmerged is how many commits outside the default branch can have owners.
const mostUnmerged = 100_000

type set map[proof.ID]bool

// unmerged is the history of some tips without that of the default branch, which own never has to cover.
type unmerged struct {
	parents map[proof.ID][]proof.ID
	objects map[proof.ID]proof.Object
	// merged holds the tip of the default branch, if there is one.
	merged []proof.ID
}

func readUnmerged(ctx context.Context, g git.Git, history proof.History, tips []proof.ID, merged proof.ID) (*unmerged, error) {
	tips = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(tips))), func(id proof.ID) bool { return id == "" })
	objects, err := history.Objects(ctx, tips)
	if err != nil {
		return nil, err
	}
	u := &unmerged{objects: make(map[proof.ID]proof.Object, len(tips))}
	if merged != "" {
		u.merged = []proof.ID{merged}
	}
	var commits []proof.ID
	for i, o := range objects {
		u.objects[tips[i]] = o
		if o.PeeledType == proof.CommitObject {
			commits = append(commits, o.Peeled)
		}
	}
	u.parents, err = g.ParentsOutside(ctx, commits, u.merged, mostUnmerged)
	return u, err
}

// keptBy returns those of the commits that some wrappers keep.
func (u *unmerged) keptBy(ctx context.Context, g git.Git, wrappers, commits []proof.ID) ([]proof.ID, error) {
	if len(wrappers) == 0 || len(commits) == 0 {
		return nil, nil
	}
	roots, err := keep.Roots(ctx, g, wrappers)
	if err != nil {
		return nil, err
	}
	outside, err := g.ParentsOutside(ctx, commits, append(roots, u.merged...), mostUnmerged)
	return slices.DeleteFunc(commits, func(id proof.ID) bool { _, found := outside[id]; return found }), err
}

func (u *unmerged) has(id proof.ID) bool {
	_, found := u.parents[id]
	return found
}

// isGone reports whether the repository lacks one of the tips.
func (u *unmerged) isGone(id proof.ID) bool {
	o, isTip := u.objects[id]
	return isTip && o.PeeledType == ""
}

// reach returns what some commits or tags reach.
func (u *unmerged) reach(tips ...proof.ID) set {
	reached := set{}
	for queue := slices.Clone(tips); len(queue) > 0; queue = queue[1:] {
		id := queue[0]
		if o := u.objects[id]; o.Type == proof.TagObject {
			id = o.Peeled
		}
		if u.has(id) && !reached[id] {
			reached[id], queue = true, append(queue, u.parents[id]...)
		}
	}
	return reached
}
