// Package landing decides whether a branch has landed in a target: squashed, rebased or cherry-picked.
//
// It is the comparison, which may never err. Package search proposes where to cut a branch into runs and which commit
// to compare each with. It may miss, and it cannot say yes: only [Branch.Landing] does.
//
// This file holds the conditions. docs/proofs.md gives the same in prose.
package landing

import (
	"context"
	"slices"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/list"
	"guard.example/guard/proof/internal/memo"
	"guard.example/guard/proof/internal/object"
	"guard.example/guard/proof/internal/tree"
)

// comparison asks whether one run has landed in one commit of the target.
type comparison struct {
	*Branch
	run    run
	commit *graph.Node
	// files is the replay of the run on the commit's first parent, with a file for each path that the run touches.
	files []replayed
	// reached holds the commits that the run reaches, and after those that reach the commit. The fourth condition finds them.
	reached, after graph.Set
	// arrivals holds the results of arrivalsIn.
	arrivals memo.Map[tree.Pair, []arrival]
}

type condition func(context.Context) (bool, error)

// conditions is the definition of "landed".
func (c *comparison) conditions() []condition {
	return append(c.cheapConditions(),
		c.lacksUndoneWork,
		c.comesInOrder,
	)
}

// cheapConditions are the first three, which look at nothing but the run and the commit.
func (c *comparison) cheapConditions() []condition {
	return []condition{
		c.outOfReach,
		c.changesATouchedPath,
		c.holdsTheReplay,
	}
}

func (c *comparison) holds(ctx context.Context) (bool, error) { return allHold(ctx, c.conditions()) }

func allHold(ctx context.Context, conditions []condition) (bool, error) {
	return list.All(conditions, func(holds condition) (bool, error) { return holds(ctx) })
}

// outOfReach is the first condition: the run cannot reach the commit. What a run was built on is not its landing, even
// if the run makes the same change again after a revert.
func (c *comparison) outOfReach(context.Context) (bool, error) {
	reaches, err := c.graph.Reaches(c.run.last, c.commit)
	// A shallow clone may have cut off the way there. Only a commit that comes after the merge bases is surely out of reach.
	unsure := c.graph.Shallow() && (len(c.run.mergeBases) == 0 || !c.buildsOn(c.commit.FirstParent(), c.run.mergeBases))
	return !reaches && !unsure && err == nil, err
}

// changesATouchedPath is the second: the commit changes a path that the run touches. Otherwise a run whose changes
// cancel out would land in any commit. A commit that only moves a file does not change it.
func (c *comparison) changesATouchedPath(context.Context) (bool, error) {
	return slices.ContainsFunc(c.files, func(f replayed) bool { return f.before != f.after.File }), nil
}

// holdsTheReplay is the third: on every path that the run touches, the commit holds exactly what the replay gives.
func (c *comparison) holdsTheReplay(ctx context.Context) (bool, error) {
	if same, err := c.matches(ctx, c.files); !same {
		return false, err
	}
	if deletes, err := c.lacksDeletedFiles(ctx); !deletes {
		return false, err
	}
	return c.makesEveryChangeItself(ctx)
}

// lacksDeletedFiles is part of the third: a file that the target only moved has not been deleted.
func (c *comparison) lacksDeletedFiles(ctx context.Context) (bool, error) {
	placed := map[object.Path]bool{}
	for _, f := range c.files {
		placed[f.after.Path] = placed[f.after.Path] || object.Exists(f.Theirs)
	}
	moved, err := list.Any(c.files, func(f replayed) (bool, error) { return c.movedInstead(ctx, f, placed) })
	return !moved && err == nil, err
}

// makesEveryChangeItself is part of the third. A replay passes over a change that is in effect already. On a line of history
// that lacks the merge bases, such as an older release branch, a revert may seem so because what it reverts never came.
// There the commit must make every change itself, and then replaying the run backwards gives the commit's parent.
func (c *comparison) makesEveryChangeItself(ctx context.Context) (bool, error) {
	if c.buildsOn(c.commit.FirstParent(), c.run.mergeBases) {
		return true, nil
	}
	backwards, err := c.replay(ctx, c.run.net.Reversed(), nil, tree.Own(c.commit).Reversed())
	if err != nil {
		return false, err
	}
	return c.matches(ctx, backwards)
}

// lacksUndoneWork is the fourth: nothing that the run did and took back is in the target without its undo. Work and
// its undo cancel out in a replay, but the work may have been picked by itself, before the landing or after it.
// undone.go, repeat.go, whole.go, displaced.go and pick.go find that out.
func (c *comparison) lacksUndoneWork(ctx context.Context) (bool, error) {
	files, err := c.revisedFiles(ctx)
	if len(files) == 0 || err != nil {
		return err == nil, err
	}
	c.reached, c.after = c.graph.Ancestors(c.run.last), c.graph.Descendants(c.commit)
	found, err := list.Any(files, func(f *revisedFile) (bool, error) { return c.hasWorkWithoutUndo(ctx, f) })
	return !found && err == nil, err
}

// comesInOrder is the fifth: the commit comes after the landing of each earlier run that touches one of its files.
func (c *comparison) comesInOrder(ctx context.Context) (bool, error) {
	if len(c.landed) == 0 {
		return true, nil
	}
	names, err := c.Names(ctx, c.paths()...)
	if err != nil {
		return false, err
	}
	var earlier []*graph.Node
	for _, name := range names {
		earlier = append(earlier, c.lastLanding[name])
	}
	return list.All(list.Distinct(earlier), func(landing *graph.Node) (bool, error) {
		after, err := c.graph.Reaches(c.commit, landing)
		return after && landing != c.commit, err
	})
}

// needNotLand reports whether a step merges only commits of the target, and equals the clean merge of its parents.
// Under a lease, each commit of the step is leased or is a clean merge.
func (b *Branch) needNotLand(ctx context.Context, s step) (bool, error) {
	if len(s.side) > 0 && b.Leased == nil {
		return false, nil
	}
	return list.All(s.commits(), func(commit *graph.Node) (bool, error) {
		if b.Leased[commit] || len(commit.Parents) < 2 {
			return b.Leased[commit], nil
		}
		_, changes, err := b.ownChanges(ctx, commit)
		return len(changes) == 0 && err == nil, err
	})
}
