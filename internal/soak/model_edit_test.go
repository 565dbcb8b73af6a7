package soak

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"guard.example/guard/testrepos/oracle"
)

// startAt makes or resets the branch, and checks it out.
func (t turn) startAt(tip *commit) error {
	if tip == nil || tip == t.tip() {
		return errIdle
	}
	t.head = t.branch
	t.moved(tip)
	return t.git("switch", "-q", "-C", path.Base(t.branch), tip.ID)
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

// write commits the tip's tree by hand, after the given commands.
func (t turn) write(tip *commit, flags []string, first ...[]string) error {
	if err := t.checkOut(); err != nil {
		return err
	}
	if err := t.everyday(t.Repo, first...); err != nil {
		return err
	}
	var err error
	for _, e := range t.tip().Tree.Entries() {
		err = errors.Join(err, os.Remove(t.Path(e.Path)))
	}
	for _, e := range tip.Tree.Entries() {
		mode := map[bool]os.FileMode{false: 0o644, true: 0o755}[e.Executable()]
		err = errors.Join(err, os.MkdirAll(filepath.Dir(t.Path(e.Path)), 0o755), os.WriteFile(t.Path(e.Path), []byte(e.Content), mode))
	}
	if err != nil {
		return err
	}
	return t.move(tip, []string{"add", "-A"}, append([]string{"commit", "-qm", fmt.Sprint("step ", t.steps)}, flags...))
}

func (t turn) commit() error {
	if t.tip() == nil {
		return errIdle
	}
	return t.write(oracle.NewCommit("edit", t.author.Edit(t.tip().Tree), t.tip()), nil)
}

// amend rewords the last commit, adds to it, or writes a part of it differently and so drops that work.
func (t turn) amend() error {
	old := t.tip()
	if old == nil || len(old.Parents) == 0 {
		return errIdle
	}
	revised := t.author.Revise(old)
	tree := pick(t.model, old.Tree, t.author.Edit(old.Tree), revised, revised)
	return t.write(oracle.NewCommit("amend", tree, old.Parents...), []string{"--amend", "--allow-empty"})
}

func (t turn) reset() error {
	if t.tip() == nil || len(t.tip().Parents) == 0 {
		return errIdle
	}
	return t.move(t.tip().Parents[0], []string{"reset", "-q", "--hard", "HEAD~"})
}

// revert takes back the last commit, or the one before.
func (t turn) revert() error {
	undone := t.tip()
	if undone != nil && undone.Ordinary() && t.oneIn(2) {
		undone = undone.Parents[0]
	}
	if undone == nil || !undone.Ordinary() {
		return errIdle
	}
	m := oracle.Revert(t.tip(), undone)
	tip := t.tip().Child("revert", m.Tree)
	if !m.Clean() || tip == t.tip() {
		return errIdle
	}
	return t.move(tip, []string{"revert", "--no-edit", undone.ID})
}
