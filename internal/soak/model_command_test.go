package soak

import (
	"fmt"
	"maps"
	"path"
	"strings"
)

// clear gets the branch, or whatever has landed, out of the way with one of guard's commands.
func (t turn) clear() error {
	name := path.Base(t.branch)
	if t.oneIn(2) {
		return t.command("prune", "--fetch")
	}
	if t.tip() == nil {
		return errIdle
	}
	if err := t.leave(t.branch); err != nil {
		return err
	}
	return t.command("drop", name)
}

func (t turn) clearRemote() error {
	if t.remote[t.branch].commit == nil {
		return errIdle
	}
	return t.command("drop", "--remote", "origin", path.Base(t.branch))
}

func (t turn) clearArchives() error {
	if len(t.refs.under(archives)) == 0 {
		return errIdle
	}
	return t.command("prune", "--archives")
}

// command runs guard and takes over the refs that it leaves. Whichever it deletes, the rest must give a proof.
func (t turn) command(args ...string) error {
	result := t.try(t.Repo, "guard", append(args, "--confirm-destructive")...)
	// 1 is a refusal, which loses nothing.
	if result.Status > 1 {
		return fmt.Errorf("%w: guard could not act:\n%s", errAstray, result.Output())
	}
	err := t.followServer()
	if err == nil {
		err = t.followClone()
	}
	if err != nil {
		return fmt.Errorf("%w\nguard said:\n%s", err, result.Output())
	}
	return nil
}

func (t turn) followServer() error {
	ids, err := readRefs(t.server.Dir)
	if err != nil {
		return err
	}
	maps.DeleteFunc(ids, func(name, _ string) bool { return strings.HasPrefix(name, pulls) })
	after, gone, err := t.cleared(t.remote, ids, nil)
	for _, name := range after.under(archives) {
		t.publish(name, after[name])
	}
	for _, name := range gone {
		t.publish(name, value{})
	}
	return err
}

func (t turn) followClone() error {
	ids, err := t.listRefs()
	if err != nil {
		return err
	}
	after, gone, err := t.cleared(t.refs, ids, t.pulls)
	for _, name := range gone {
		t.deleted(name)
	}
	t.refs = after
	maps.DeleteFunc(t.pushed, func(name string, _ []*commit) bool { return after[tracking+path.Base(name)].commit == nil })
	return err
}

// cleared returns the refs that a command has left, and the branches and archives that it has deleted. Besides that
// it may make archives, fetch main, and drop the tracking ref of a branch that the server lacks.
func (t turn) cleared(before refs, ids map[string]string, forge refs) (after refs, gone []string, err error) {
	after = refs{}
	for name, id := range ids {
		switch old := before[name]; {
		case old.commit != nil && old.objectID() == id:
			after[name] = old
		case old.commit == nil && strings.HasPrefix(name, archives) && t.commits[id] != nil, name == tracking+"main" && id == t.remote[trunk].ID:
			after[name] = value{commit: t.commits[id]}
		default:
			return before, nil, fmt.Errorf("%w: %s has moved to %s", errAstray, name, id)
		}
	}
	// A command has just asked the server, so a tracking ref counts for what the server has.
	lasting := after.without(after.under(tracking)...)
	for _, name := range t.remote.under(heads) {
		if forge != nil {
			lasting[tracking+path.Base(name)] = t.remote[name]
		}
	}
	for _, name := range before.under("") {
		if after[name].commit != nil || strings.HasPrefix(name, tracking) && t.remote[heads+path.Base(name)].commit == nil {
			continue
		}
		u := update{ref: name, old: before[name]}
		j := judgment{u, deletionProofs(lasting, u).andPulls(forge, u.old.commit, t.remote[trunk].commit, true)}
		if len(j.possible) == 0 || name == trunk || !strings.HasPrefix(name, heads) && !strings.HasPrefix(name, archives) {
			return before, nil, fmt.Errorf("%w: a command deleted %s", errAllowed, j.describe())
		}
		gone = append(gone, name)
		t.tally.Verdicts["a command, delete: "+j.possible[0]]++
	}
	return after, gone, nil
}
