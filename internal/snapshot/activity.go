package snapshot

import (
	"context"
	"maps"
	"slices"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// activity is what has been committed and stashed between two looks. It goes by the reflogs: a commit that was only
// fetched and checked out has taken in nothing of the user's.
//
// Where git cannot answer, less counts as taken in. That can cause a needless message, and never hides a loss.
type activity struct {
	git git.Git
	// before are the tips at the last look.
	before, stashes, commits []proof.ID
	// committed are those of the commits that git commit has made.
	committed []git.Step
}

func (l *look) activity(ctx context.Context) (a activity) {
	if l.tips == nil {
		return a
	}
	repo, err := l.repo()
	if err != nil {
		return a
	}
	a.git = repo.Git
	a.before = idsOf(l.tips.last.Tips)
	var moved []proof.RefName
	for _, t := range without(l.tips.new.Tips, l.tips.last.Tips) {
		if t.name() == git.Stash {
			a.stashes = append(a.stashes, t.ID)
		} else if t.name().Kind() != proof.Tag {
			moved = append(moved, t.name())
		}
	}
	logs, _ := repo.Reflogs(ctx, moved)
	for _, name := range moved {
		log := logs[name]
		since := len(log)
		for since > 0 && !slices.Contains(a.before, log[since-1].New) {
			since--
		}
		a.commits = append(a.commits, log[since:].Made()...)
		a.committed = append(a.committed, log.Committed(since)...)
	}
	return a
}

// made returns the paths that the new commits and stashes change, each with its newest blob.
func (a activity) made(ctx context.Context) map[string]proof.ID {
	changed, _ := a.git.ChangedPaths(ctx, slices.Concat(a.stashes, a.commits), a.before, searchDepth)
	return changed
}

// saved is made without the commits that took nothing from a work tree, such as a rebase's.
func (a activity) saved(ctx context.Context) map[string]proof.ID {
	var bases []proof.ID
	for _, stash := range a.stashes {
		bases = append(bases, stash+"^1")
	}
	committed, _ := a.git.ChangedIn(ctx, a.committed[:min(len(a.committed), searchDepth)])
	stashed, _ := a.git.ChangedPaths(ctx, a.stashes, bases, searchDepth)
	changed := map[string]proof.ID{}
	maps.Copy(changed, committed)
	maps.Copy(changed, stashed)
	return changed
}
