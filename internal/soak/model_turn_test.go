package soak

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"guard.example/guard/testrepos"
)

// turn is one developer at work on one branch.
type turn struct {
	*model
	*clone
	branch string
	// colleague is another clone, and other a second branch, for the habits that need them.
	colleague *clone
	other     string
	porcelain bool
}

type step func(turn) error

// try runs a program at the step's date.
func (m *model) try(r *testrepos.Repo, program string, args ...string) testrepos.Result {
	date := fmt.Sprintf("_DATE=@%d +0000", m.now())
	result := r.With("GIT_AUTHOR"+date, "GIT_COMMITTER"+date).Try(program, args...)
	m.commands = append(m.commands, fmt.Sprintf("%d %s: %s %s (exit %d)", m.steps, filepath.Base(r.Dir), program, strings.Join(args, " "), result.Status))
	if r != m.server {
		m.touched = r
	}
	m.serverTouched = m.serverTouched || r == m.server || program != "git" || args[0] == "push"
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
	if t.head == t.branch && !t.stale {
		return nil
	}
	t.head, t.stale = t.branch, false
	return t.git("switch", "-qf", path.Base(t.branch))
}

// leave switches to main if one of the branches is checked out.
func (t turn) leave(branches ...string) error {
	switch {
	case !slices.Contains(branches, t.head):
		return nil
	case slices.Contains(branches, trunk) || t.refs[trunk].commit == nil:
		return errIdle
	}
	return t.on(trunk).checkOut()
}

// move takes the branch to tip: by the commands, once it is checked out, or else directly.
func (t turn) move(tip *commit, commands ...[]string) error {
	if !t.porcelain {
		return t.updateRef(tip)
	}
	if err := t.checkOut(); err != nil {
		return err
	}
	t.moved(tip)
	return t.everyday(t.Repo, commands...)
}

func (t turn) updateRef(tip *commit) error {
	if err := t.store(t.Path(".git"), tip); err != nil {
		return err
	}
	t.moved(tip)
	t.stale = t.stale || t.head == t.branch
	return t.git("update-ref", "-m", tip.Note(), t.branch, tip.ID)
}

func (t turn) moved(tip *commit) {
	t.refs[t.branch], t.held[t.branch] = value{commit: tip}, append(t.held[t.branch], tip)
}
