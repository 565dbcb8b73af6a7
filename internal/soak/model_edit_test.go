package soak

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"guard.example/guard/testrepos/oracle"
)

// startAt makes or resets the branch.
func (t turn) startAt(tip *commit) error {
	if tip == nil || tip == t.tip() {
		return errIdle
	}
	if !t.porcelain {
		return t.updateRef(tip)
	}
	t.head, t.stale = t.branch, false
	t.moved(tip)
	return t.git("switch", "-qf", "-C", path.Base(t.branch), tip.ID)
}

// start begins the branch afresh, usually on main and now and then on top of another branch.
func (t turn) start() error {
	if t.oneIn(4) {
		return t.startAt(t.refs[pick(t.model, t.refs.under(heads, tracking)...)].commit)
	}
	return t.startAt(t.refs[tracking+"main"].commit)
}

// catchUp takes over what was last fetched of the branch, or else starts it.
func (t turn) catchUp() error {
	if t.refs[t.upstream()].commit == nil {
		return t.start()
	}
	return t.adopt()
}

// copy starts the other branch at this one's tip.
func (t turn) copy() error { return t.on(t.other).startAt(t.tip()) }

// undo takes the branch back to where it was before, as git reset --hard ORIG_HEAD does after a pull.
func (t turn) undo() error {
	held := t.held[t.branch]
	if len(held) < 2 {
		return errIdle
	}
	return t.move(held[len(held)-2], []string{"reset", "-q", "--hard", held[len(held)-2].ID})
}

// adopt takes over what was last fetched of the branch, and so has seen it.
func (t turn) adopt() error { return t.startAt(t.refs[t.upstream()].commit) }

// write commits the tip's tree by hand, after the given commands.
func (t turn) write(tip *commit, flags []string, first ...[]string) error {
	if !t.porcelain {
		return t.updateRef(tip)
	}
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
	return t.move(tip, []string{"add", "-A"}, append(t.commitCommand(tip), flags...))
}

func (t turn) commitCommand(c *commit) []string {
	h := t.headers[c]
	return []string{"commit", "-qm", h.subject, fmt.Sprintf("--date=@%d +0000", h.author.date)}
}

func (t turn) commit() error {
	if t.tip() == nil {
		return errIdle
	}
	h := t.fresh(t.name)
	if before := t.headers[t.tip()].author; before.name == t.name && t.oneIn(5) {
		h.author = before // A script makes several commits in one second.
	}
	return t.write(t.sign(oracle.NewCommit("edit", t.author.Edit(t.tip().Tree), t.tip()), h), nil)
}

// amend rewords the last commit, adds to it, or writes a part of it differently and so drops that work.
func (t turn) amend() error {
	old := t.tip()
	if old == nil || len(old.Parents) == 0 {
		return errIdle
	}
	revised := t.author.Revise(old)
	return t.amendTo(old, pick(t.model, old.Tree, t.author.Edit(old.Tree), revised, revised))
}

func (t turn) reword() error {
	if t.tip() == nil || len(t.tip().Parents) == 0 {
		return errIdle
	}
	return t.amendTo(t.tip(), t.tip().Tree)
}

// fold makes one commit of the last two, under the author of the first.
func (t turn) fold() error {
	if t.tip() == nil || !t.tip().Ordinary() || !t.tip().Parents[0].Ordinary() {
		return errIdle
	}
	return t.amendTo(t.tip().Parents[0], t.tip().Tree, []string{"reset", "-q", "--soft", "HEAD~"})
}

func (t turn) amendTo(old *commit, tree oracle.Tree, first ...[]string) error {
	h, flags := t.recommitted(old, t.name), []string{"--amend", "--allow-empty"}
	switch t.random.IntN(6) {
	case 0:
		h, flags = t.fresh(t.name), append(flags, "--reset-author")
	case 1, 2:
		h.subject = t.fresh(t.name).subject
	}
	return t.write(t.sign(oracle.NewCommit("amend", tree, old.Parents...), h), flags, first...)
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
	t.sign(tip, t.fresh(t.name))
	return t.move(tip, []string{"revert", "--no-commit", undone.ID}, t.commitCommand(tip))
}
