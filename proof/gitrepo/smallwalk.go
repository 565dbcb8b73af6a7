package gitrepo

import (
	"cmp"
	"context"
	"slices"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// smallWalk is how many commits cat-file gives, one by one, in about half the time that rev-list takes to start.
const smallWalk = 16

type datedCommit struct {
	proof.Commit
	date int64
}

// startWalk visits the first few commits in the order of rev-list, and returns the tips of what is left to visit.
func (r *Repo) startWalk(ctx context.Context, tips []proof.ID, visit func(proof.Commit) bool) (rest []proof.ID) {
	var queue []datedCommit
	queued := map[proof.ID]bool{}
	enqueue := func(ids []proof.ID) bool {
		ids = slices.DeleteFunc(slices.Clone(ids), func(id proof.ID) bool { return queued[id] })
		objects, ok := r.readSmall(ctx, ids...)
		for i := 0; ok && i < len(ids); i++ {
			c := datedCommit{proof.Commit{ID: ids[i]}, git.ParseAuthorship(objects[i].Content).Committer.Time}
			if c.Parents, ok = git.ParseParents(objects[i]); ok && !queued[c.ID] {
				queue, queued[c.ID] = append(queue, c), true
			}
		}
		return ok
	}
	if len(tips) > smallWalk || !enqueue(tips) {
		return tips
	}
	for visited := 0; visited < smallWalk && len(queue) > 0; visited++ {
		slices.SortStableFunc(queue, func(a, b datedCommit) int { return cmp.Compare(b.date, a.date) })
		if !enqueue(queue[0].Parents) {
			break
		}
		if !visit(queue[0].Commit) {
			return nil
		}
		queue = queue[1:]
	}
	for _, c := range queue {
		rest = append(rest, c.ID)
	}
	return rest
}
