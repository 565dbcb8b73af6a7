package pusher

import (
	"context"
	"slices"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// mostUnmerged is how many commits outside the default branch can have owners.
const mostUnmerged = 100_000

type set map[proof.ID]bool

// unmerged is the history of some tips without that of the default branch, which own never has to cover.
type unmerged struct {
	parents map[proof.ID][]proof.ID
	objects map[proof.ID]proof.Object
}

func readUnmerged(ctx context.Context, g git.Git, history proof.History, tips []proof.ID, merged proof.ID) (*unmerged, error) {
	tips = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(tips))), func(id proof.ID) bool { return id == "" })
	objects, err := history.Objects(ctx, tips)
	if err != nil {
		return nil, err
	}
	u := &unmerged{objects: make(map[proof.ID]proof.Object, len(tips))}
	var commits []proof.ID
	for i, o := range objects {
		if u.objects[tips[i]] = o; o.PeeledType == proof.CommitObject {
			commits = append(commits, o.Peeled)
		}
	}
	u.parents, err = g.ParentsOutside(ctx, commits, merged, mostUnmerged)
	return u, err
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
