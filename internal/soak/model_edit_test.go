package soak

import (
	"fmt"
	"os"
	"path"
	"slices"
)

// startAt makes or resets the branch, and checks it out.
func (t turn) startAt(tip *commit) error {
	if tip == nil || tip == t.tip() {
		return errIdle
	}
	t.head = t.branch
	t.moved(tip)
	return t.git("switch", "-q", "-C", path.Base(t.branch), tip.id)
}

// start begins the branch afresh, usually on main and now and then on top of another branch.
func (t turn) start() error {
	if t.oneIn(4) {
		return t.startAt(t.refs[pick(t.model, t.refs.under(heads, tracking)...)].commit)
	}
	return t.startAt(t.refs[tracking+"main"].commit)
}

// copy starts another branch at this one's tip.
func (t turn) copy() error {
	return turn{t.model, t.clone, heads + pick(t.model, topics...)}.startAt(t.tip())
}

// adopt takes over what was last fetched of the branch, and so has seen it.
func (t turn) adopt() error { return t.startAt(t.refs[t.upstream()].commit) }

func (m *model) newWork() work {
	next := &m.nextFile
	if m.nextLine.inLedger() && m.oneIn(2) {
		next = &m.nextLine
	}
	*next++
	return work{*next - 1: fmt.Sprint("written in step ", m.steps)}
}

// write commits the tip's own work.
func (t turn) write(tip *commit, flags ...string) error {
	if err := t.checkOut(); err != nil {
		return err
	}
	for p := range tip.adds {
		if err := os.WriteFile(t.Path(p.file()), []byte(tip.tree.content(p)), 0o644); err != nil {
			return err
		}
	}
	return t.move(tip, []string{"add", "-A"}, append([]string{"commit", "-qm", fmt.Sprint("step ", t.steps)}, flags...))
}

func (t turn) commit() error {
	if t.tip() == nil {
		return errIdle
	}
	return t.write(t.tip().child(t.newWork()))
}

// amend rewords the last commit, adds to it, or writes a part of it differently and so drops that work.
func (t turn) amend() error {
	old := t.tip()
	if old == nil || old.parent == nil {
		return errIdle
	}
	revised := work{pick(t.model, old.adds.places()...): fmt.Sprint("revised in step ", t.steps)}
	return t.write(old.parent.child(old.adds.with(pick(t.model, nil, t.newWork(), revised, revised))), "--amend")
}

func (t turn) reset() error {
	if t.tip() == nil || t.tip().parent == nil {
		return errIdle
	}
	return t.move(t.tip().parent, []string{"reset", "-q", "--hard", "HEAD~"})
}

// longestReplay keeps a branch that a rewritten main has left far behind from slowing the run.
const longestReplay = 6

func (t turn) rebase() error {
	onto := t.refs[tracking+"main"].commit
	if t.tip() == nil || t.tip().reaches(onto) {
		return errIdle
	}
	picks := t.tip().beyond(onto)
	tip := onto.replay(picks)
	if tip == nil || len(picks) > longestReplay {
		return errIdle
	}
	return t.move(tip, []string{"rebase", "-q", onto.id})
}

// merging returns the turn on main, and the commits of the branch that main lacks.
func (t turn) merging() (main turn, lacking []*commit) {
	main = turn{t.model, t.clone, trunk}
	if t.tip() == nil || main.tip() == nil {
		return main, nil
	}
	return main, t.tip().beyond(main.tip())
}

func (t turn) squash() error {
	main, lacking := t.merging()
	if len(lacking) == 0 || t.tip().tree.conflicts(main.tip().tree) || t.tip().tree.within(main.tip().tree) {
		return errIdle
	}
	tip := main.tip().child(t.tip().tree.without(main.tip().tree))
	return main.move(tip, []string{"merge", "-q", "--squash", t.branch}, []string{"commit", "-qm", "squash"})
}

// cherryPick takes the branch into main commit by commit, and now and then leaves one out.
func (t turn) cherryPick() error {
	main, picks := t.merging()
	if len(picks) > 1 && t.oneIn(2) {
		skipped := t.random.IntN(len(picks))
		picks = slices.Delete(picks, skipped, skipped+1)
	}
	picks = slices.DeleteFunc(picks, func(c *commit) bool { return c.adds.within(main.tip().tree) })
	if len(picks) == 0 || len(picks) > longestReplay {
		return errIdle
	}
	tip, command := main.tip().replay(picks), []string{"cherry-pick"}
	if tip == nil {
		return errIdle
	}
	for _, c := range picks {
		command = append(command, c.id)
	}
	return main.move(tip, command)
}

func (t turn) fastForward() error {
	main, lacking := t.merging()
	if len(lacking) == 0 || !t.tip().reaches(main.tip()) {
		return errIdle
	}
	return main.move(t.tip(), []string{"merge", "-q", "--ff-only", t.branch})
}
