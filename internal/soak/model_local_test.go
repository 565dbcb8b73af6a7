package soak

import (
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
)

func (t turn) rename() error {
	to := heads + pick(t.model, topics...)
	overwritten := t.refs[to].commit
	_, err := os.Stat(t.Path(".git/reftable"))
	// On reftable a rename fires no hook, so nothing could keep the branch in the way.
	if t.tip() == nil || to == t.branch || to == t.head || overwritten != nil && err == nil {
		return errIdle
	}
	if overwritten != nil {
		t.letGo = append(t.letGo, t.held[to]...)
	}
	if t.head == t.branch {
		t.head = to
	}
	t.refs[to], t.held[to] = t.refs[t.branch], t.held[t.branch]
	delete(t.refs, t.branch)
	delete(t.held, t.branch)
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
	if v.message = pick(t.model, "", "", "", "release", "release", "draft"); v.message != "" {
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
	if maps.Equal(before, t.refs) {
		return errIdle
	}
	return t.git("fetch", "-q", "--prune", "--no-tags")
}

func (t turn) deleteLocal() error { return t.deleteRefs(t.branch) }

func (t turn) deleteAnyLocal() error {
	return t.deleteRefs(pick(t.model, t.refs.under(heads, tags)...))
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
	if slices.ContainsFunc(names, func(name string) bool { return name == t.head || t.refs[name].commit == nil }) {
		return errIdle
	}
	args, lasting := []string{"branch", "-D"}, t.refs.without(names...)
	if strings.HasPrefix(names[0], tags) {
		args = []string{"tag", "-d"}
	}
	want := verdict{judge: "reference-transaction", change: "delete"}
	for _, name := range names {
		args, want.proofs = append(args, path.Base(name)), append(want.proofs, dropProofs(lasting, t.refs[name].commit))
	}
	if allowed, err := t.judged(want, t.try(t.Repo, "git", args...)); err != nil || !allowed {
		return err
	}
	for _, name := range names {
		t.letGo = append(append(t.letGo, t.refs[name].commit), t.held[name]...)
		delete(t.held, name)
	}
	t.refs = lasting
	return nil
}

// collect empties the reflog of HEAD first, which would hold most tips whether or not guard had kept them.
func (t turn) collect() error {
	err := t.everyday(t.Repo, []string{"reflog", "expire", "--expire=now", "HEAD"}, []string{"gc", "-q", "--prune=now"})
	if err != nil {
		return err
	}
	var tips strings.Builder
	for _, c := range t.letGo {
		fmt.Fprintln(&tips, c.ID)
	}
	if result := t.Feed(tips.String(), "git", "rev-list", "--objects", "--quiet", "--stdin"); result.Status != 0 {
		return fmt.Errorf("%w in the clone: %s", errLost, result.Stderr)
	}
	return nil
}
