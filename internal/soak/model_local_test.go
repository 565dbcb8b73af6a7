package soak

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

func (t turn) rename() error {
	to := heads + pick(t.model, topics...)
	overwritten := t.refs[to].commit
	// On reftable a rename fires no hook, so nothing could keep the branch in the way.
	if t.tip() == nil || to == t.branch || to == t.head || overwritten != nil && t.onReftable() {
		return errIdle
	}
	if overwritten != nil {
		t.letGo = append(t.letGo, t.held[to]...)
	}
	if t.head == t.branch {
		t.head = to
	}
	t.refs[to], t.held[to], t.reviewed[to] = t.refs[t.branch], t.held[t.branch], t.reviewed[t.branch]
	t.forget(t.branch)
	return t.git("branch", "-M", path.Base(t.branch), path.Base(to))
}

// tag makes or moves a tag, which needs no proof in a clone.
func (t turn) tag() error {
	name, v := pick(t.model, "v1", "v2", "v3"), value{commit: t.tip()}
	if v.commit == nil {
		return errIdle
	}
	if old := t.refs[tags+name].commit; old != nil {
		t.letGo = append(t.letGo, old)
	}
	args := []string{"tag", "-f", name, v.ID}
	if v.message = pick(t.model, "", "", "", "release", "draft", "notes\n\non the release", "notes\non the release"); v.message != "" {
		args = append(args, "-m", v.message)
	}
	err := t.git(args...)
	if v.message != "" {
		v.tagID = string(t.Tip(tags + name))
	}
	t.refs[tags+name] = v
	return err
}

func (t turn) fetch() error {
	before := t.refs
	t.refs = t.refs.without(t.refs.under(tracking)...)
	for _, name := range t.remote.under(heads) {
		t.refs[tracking+path.Base(name)] = t.remote[name]
	}
	maps.DeleteFunc(t.pushed, func(name string, _ []*commit) bool { return t.remote[name].commit == nil })
	if maps.Equal(before, t.refs) {
		return errIdle
	}
	return t.git("fetch", "-q", "--prune", "--no-tags")
}

func (t turn) deleteLocal() error { return t.deleteRefs(t.branch) }

// deleteLocalBoth deletes the two branches together, each of which may carry the other.
func (t turn) deleteLocalBoth() error { return t.deleteRefs(t.branch, t.other) }

func (t turn) deleteAnyLocal() error {
	return t.deleteRefs(pick(t.model, t.refs.under(heads, tags, archives)...))
}

// deleteLocalPair deletes the branch together with another that would have vouched for it.
func (t turn) deleteLocalPair() error {
	witnesses := t.refs.witnesses(t.branch, heads)
	if len(witnesses) == 0 {
		return errIdle
	}
	return t.deleteRefs(t.branch, pick(t.model, witnesses...))
}

func (t turn) deleteRefs(names ...string) error {
	if slices.ContainsFunc(names, func(name string) bool { return t.refs[name].commit == nil }) {
		return errIdle
	}
	if err := t.leave(names...); err != nil {
		return err
	}
	args, want := []string{"branch", "-D"}, verdict{judge: inClone, lasting: t.refs.without(names...)}
	for _, name := range names {
		u := update{ref: name, old: t.refs[name]}
		args = append(args, path.Base(name))
		want.changes = append(want.changes, judgment{u, deletionProofs(want.lasting, u).andPull(t.fromPull(name))})
	}
	switch name := names[0]; {
	case strings.HasPrefix(name, tags):
		args = []string{"tag", "-d", path.Base(name)}
	case strings.HasPrefix(name, archives):
		args = []string{"update-ref", "-d", name}
	}
	if allowed, err := t.judged(t.try(t.Repo, "git", args...), want); err != nil || !allowed {
		return err
	}
	for _, name := range names {
		t.deleted(name)
	}
	return nil
}

// deleted notes that a ref is gone, and that guard must have kept all that it held.
func (c *clone) deleted(name string) {
	c.letGo = append(append(c.letGo, c.refs[name].commit), c.held[name]...)
	c.forget(name)
}

func (c *clone) forget(name string) {
	delete(c.refs, name)
	delete(c.held, name)
	delete(c.reviewed, name)
}

// collect empties the reflog of HEAD first, which would hold most tips whether or not guard had kept them.
func (t turn) collect() error {
	err := t.everyday(t.Repo, []string{"reflog", "expire", "--expire=now", "HEAD"}, []string{"gc", "-q", "--prune=now"})
	if err != nil {
		return err
	}
	return t.checkKept()
}

func (c *clone) checkKept() error {
	var tips strings.Builder
	for _, tip := range c.letGo {
		fmt.Fprintln(&tips, tip.ID)
	}
	if result := c.Feed(tips.String(), "git", "rev-list", "--objects", "--quiet", "--stdin"); result.Status != 0 {
		return fmt.Errorf("%w in the clone: %s", errLost, result.Stderr)
	}
	return nil
}
