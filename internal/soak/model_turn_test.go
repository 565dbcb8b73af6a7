package soak

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"guard.example/guard/testrepos"
	"guard.example/guard/testrepos/oracle"
)

// turn is one developer at work on one branch.
type turn struct {
	*model
	*clone
	branch string
}

type step func(turn) error

var topics = []string{"ash", "birch", "cedar", "elm"}

// habits are steps that one developer takes in a row. Single steps alone would seldom get a branch merged and deleted.
var habits = [][]step{
	{turn.commit},
	{turn.amend},
	{turn.reset},
	{turn.rename},
	{turn.fetch},
	{turn.push},
	{turn.deleteLocal},
	{turn.deleteRemote},
	{turn.start, turn.commit, turn.push},
	{turn.start, turn.commit, turn.commit, turn.push},
	{turn.commit, turn.push},
	{turn.amend, turn.push},
	{turn.reset, turn.push},
	{turn.fetch, turn.adopt, turn.amend, turn.push},
	{turn.fetch, turn.adopt, turn.rebase, turn.push},
	{turn.fetch, turn.rebase, turn.push},
	{turn.fetch, onMain(turn.adopt), turn.squash, onMain(turn.push), turn.deleteRemote, turn.fetch, turn.deleteLocal},
	{turn.fetch, onMain(turn.adopt), turn.adopt, turn.squash, onMain(turn.push), turn.deleteRemote, turn.fetch, turn.deleteLocal},
	{turn.fetch, onMain(turn.adopt), turn.adopt, turn.squash, onMain(turn.push), turn.commit, turn.deleteRemote, onMain(turn.commit), turn.deleteLocal},
	{turn.fetch, onMain(turn.adopt), turn.adopt, turn.cherryPick, onMain(turn.push), turn.deleteRemote, turn.fetch, turn.deleteLocal},
	{turn.fetch, turn.rebase, turn.push, turn.fastForward, onMain(turn.push), turn.deleteRemote},
	{onMain(turn.commit), onMain(turn.rebase), onMain(turn.push)},
	{onMain(turn.amend), onMain(turn.push)},
	{turn.fetch, onMain(turn.archive), onMain(turn.amend), onMain(turn.push)},
	{turn.fetch, turn.archive, turn.deleteRemotePair, turn.deleteRemote},
	{turn.commit, turn.copy, onMain(turn.commit), turn.deleteLocalPair},
	{turn.commit, turn.revert, turn.push},
	{turn.fetch, turn.mergeMain, turn.commit, turn.push},
	{turn.fetch, turn.mergeAny, turn.push},
	{turn.fetch, onMain(turn.adopt), onMain(turn.revert), onMain(turn.push), turn.deleteRemote},
	{turn.fetch, onMain(turn.adopt), turn.mergeIntoMain, onMain(turn.push), turn.commit, turn.deleteRemote},
	{turn.fetch, onMain(turn.adopt), turn.start, turn.commit, onMain(turn.commit), turn.mergeMain, turn.commit, turn.squash, turn.deleteLocal},
	{turn.fetch, onMain(turn.adopt), turn.commit, turn.cherryPick, turn.revert, turn.commit, turn.squash, turn.deleteLocal},
	{turn.fetch, onMain(turn.adopt), turn.adopt, turn.squashPart, onMain(turn.push), turn.deleteRemote},
	{turn.tag, turn.pushTag},
	{turn.commit, turn.tag, turn.pushTag},
	{turn.deleteAnyLocal, turn.deleteAnyRemote},
	{turn.deleteAnyLocal, turn.deleteAnyRemote, turn.deleteOnServer},
	{turn.collect, turn.collectOnServer, turn.restore},
}

func onMain(s step) step {
	return func(t turn) error {
		t.branch = trunk
		return s(t)
	}
}

// try runs a program as a committer who exists for this step alone, so that no two steps make the same object.
func (m *model) try(r *testrepos.Repo, program string, args ...string) testrepos.Result {
	result := r.With(fmt.Sprint("GIT_COMMITTER_NAME=Step ", m.steps)).Try(program, args...)
	m.commands = append(m.commands, fmt.Sprintf("%s: %s %s (exit %d)", filepath.Base(r.Dir), program, strings.Join(args, " "), result.Status))
	return result
}

// everyday runs commands of git that guard must neither stop nor speak up in, until one fails.
func (m *model) everyday(r *testrepos.Repo, commands ...[]string) error {
	for _, args := range commands {
		if result := m.try(r, "git", args...); result.Status != 0 || strings.Contains(result.Stderr, "guard: ") {
			return fmt.Errorf("%w: everyday git is disturbed:\n%s", errAstray, result.Output())
		}
	}
	return nil
}

func (t turn) git(args ...string) error { return t.everyday(t.Repo, args) }

func (t turn) tip() *commit { return t.refs[t.branch].commit }

func (t turn) upstream() string { return tracking + path.Base(t.branch) }

func (t turn) checkOut() error {
	if t.head == t.branch {
		return nil
	}
	t.head = t.branch
	return t.git("switch", "-q", path.Base(t.branch))
}

// move checks the branch out and runs commands that take it to tip. Commits that they make get their ids.
func (t turn) move(tip *commit, commands ...[]string) error {
	if err := t.checkOut(); err != nil {
		return err
	}
	if err := t.everyday(t.Repo, commands...); err != nil {
		return err
	}
	t.moved(tip)
	if err := t.checkTree(tip); err != nil {
		return err
	}
	var made []*commit
	for ; tip.ID == ""; tip = tip.Parents[0] {
		made = append(made, tip)
	}
	if len(made) == 0 {
		return nil
	}
	ids := strings.Fields(t.Git("rev-list", "--first-parent", t.branch, "^"+tip.ID))
	if len(ids) != len(made) {
		return fmt.Errorf("%w: git made %d commits, want %d", errAstray, len(ids), len(made))
	}
	for i, c := range made {
		c.ID = ids[i]
	}
	return nil
}

// checkTree compares what git has committed with the model's tree, and so holds the model's merges against git's.
func (t turn) checkTree(tip *commit) error {
	var want strings.Builder
	for _, e := range tip.Tree.Entries() {
		fmt.Fprintf(&want, "%s blob %s\t%s\n", e.Mode, plumbing.ComputeHash(plumbing.BlobObject, []byte(e.Content)), e.Path)
	}
	if got := t.Exits(0, "git", "ls-tree", "-r", t.branch).Stdout; got != want.String() {
		return fmt.Errorf("%w: git has the tree\n%swant\n%s%s", errAstray, got, &want, oracle.Describe(map[string]*commit{t.branch: tip}))
	}
	return nil
}

func (t turn) moved(tip *commit) {
	t.refs[t.branch], t.held[t.branch] = value{commit: tip}, append(t.held[t.branch], tip)
}
