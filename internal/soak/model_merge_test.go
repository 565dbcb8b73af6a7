package soak

import (
	"maps"
	"slices"

	"guard.example/guard/testrepos/oracle"
)

func (t turn) mergeMain() error { return t.merge(t.refs[pick(t.model, trunk, tracking+"main")].commit) }

// mergeAny merges somebody's branch. Where main merges that too, the two have several merge bases.
func (t turn) mergeAny() error {
	return t.merge(t.refs[pick(t.model, t.refs.under(heads, tracking)...)].commit)
}

func (t turn) mergeIntoMain() error { return t.on(trunk).merge(t.tip()) }

// merge leaves a clean merge to git. It settles conflicts by hand, and now and then adds an edit or drops the other side.
func (t turn) merge(other *commit) error {
	if t.tip() == nil || other == nil || t.tip().Reaches(other) {
		return errIdle
	}
	note, tree, h := "merge", t.author.Resolve(t.tip(), other), t.fresh(t.name)
	switch roll := t.random.IntN(6); {
	case roll == 0:
		note, tree = "evil merge", t.author.Edit(tree)
	case roll == 1:
		note, tree = "merge -s ours", t.tip().Tree
	case oracle.Merge(t.tip(), other).Clean():
		return t.move(t.sign(oracle.NewCommit(note, tree, t.tip(), other), h), []string{"merge", "-q", "--no-ff", "-m", h.subject, other.ID})
	}
	return t.write(t.sign(oracle.NewCommit(note, tree, t.tip(), other), h), nil, []string{"merge", "-q", "--no-ff", "--no-commit", "-s", "ours", other.ID})
}

// longestReplay keeps a branch that a rewritten main has left far behind from slowing the run.
const longestReplay = 6

// picks returns the commits that a rebase of the tip would replay, oldest first.
func picks(tip, onto *commit) []*commit {
	return slices.DeleteFunc(tip.Beyond(onto), func(c *commit) bool { return !c.Ordinary() })
}

// replay returns the tip that picking the commits gives, or nil unless all are clean, and the picks that are not empty.
func (t turn) replay(onto *commit, picks []*commit, committer string) (tip *commit, made []string) {
	if len(picks) > longestReplay {
		return nil, nil
	}
	for _, c := range picks {
		m := oracle.Pick(onto, c)
		if !m.Clean() {
			return nil, nil
		}
		if next := onto.Child("pick", m.Tree); next != onto {
			onto, made = t.sign(next, t.recommitted(c, committer)), append(made, c.ID)
		}
	}
	return onto, made
}

func (t turn) rebase() error { return t.rebaseOnto(t.refs[tracking+"main"].commit) }

// pullRebase is what git pull --rebase does after its fetch.
func (t turn) pullRebase() error { return t.rebaseOnto(t.refs[t.upstream()].commit) }

func (t turn) rebaseOnto(onto *commit) error {
	if onto == nil || t.tip() == nil || t.tip().Reaches(onto) {
		return errIdle
	}
	picks := picks(t.tip(), onto)
	for i, c := range picks {
		// git has its own order for side branches, keeps an empty commit, and reuses one that is in place already.
		if i > 0 && !c.Reaches(picks[i-1]) || maps.Equal(c.Tree, c.Parents[0].Tree) || c.Parents[0] == onto {
			return errIdle
		}
	}
	tip, _ := t.replay(onto, picks, t.name)
	if tip == nil {
		return errIdle
	}
	// Without the flag, git would also drop a commit that main has picked and reverted.
	return t.move(tip, []string{"rebase", "-q", "--reapply-cherry-picks", onto.ID})
}

// merging returns the turn on main, and whether the branch has commits that main lacks.
func (t turn) merging() (main turn, lacking bool) {
	main = t.on(trunk)
	return main, t.tip() != nil && main.tip() != nil && !main.tip().Reaches(t.tip())
}

func (t turn) squash() error { return t.squashInto(t.on(trunk)) }

func (t turn) squashIntoOther() error { return t.squashInto(t.on(t.other)) }

func (t turn) squashInto(target turn) error {
	if t.tip() == nil || target.tip() == nil || target.tip().Reaches(t.tip()) {
		return errIdle
	}
	m := oracle.Merge(target.tip(), t.tip())
	tip := target.tip().Child("squash", m.Tree)
	if !m.Clean() || tip == target.tip() {
		return errIdle
	}
	t.sign(tip, t.fresh(t.name))
	return target.move(tip, []string{"merge", "-q", "--squash", t.branch}, t.commitCommand(tip))
}

func (t turn) squashPart() error {
	main, lacking := t.merging()
	if !lacking {
		return errIdle
	}
	tip := main.tip().Child("squash in part", t.author.LeaveOut(main.tip().Tree, oracle.Merge(main.tip(), t.tip()).Tree))
	if tip == main.tip() {
		return errIdle
	}
	return main.write(t.sign(tip, t.fresh(t.name)), nil)
}

// cherryPick takes the branch into main commit by commit, and now and then leaves one out.
func (t turn) cherryPick() error {
	main, lacking := t.merging()
	if !lacking {
		return errIdle
	}
	picks := picks(t.tip(), main.tip())
	if len(picks) > 1 && t.oneIn(2) {
		skipped := t.random.IntN(len(picks))
		picks = slices.Delete(picks, skipped, skipped+1)
	}
	tip, ids := t.replay(main.tip(), picks, t.name)
	if len(ids) == 0 {
		return errIdle
	}
	return main.move(tip, append([]string{"cherry-pick"}, ids...))
}

func (t turn) fastForward() error {
	main, lacking := t.merging()
	if !lacking || !t.tip().Reaches(main.tip()) {
		return errIdle
	}
	return main.move(t.tip(), []string{"merge", "-q", "--ff-only", t.branch})
}
