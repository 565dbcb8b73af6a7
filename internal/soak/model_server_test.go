package soak

import (
	"fmt"
	"slices"
)

// publish notes the new value of one of the server's refs, after a change that no account has made.
func (m *model) publish(name string, v value) { m.publishAs("", name, v) }

func (m *model) publishAs(account, name string, v value) {
	u := update{ref: name, old: m.remote[name], new: v}
	if m.accounts.note(account, u); u.destructive() {
		m.dropped = append(m.dropped, u.old)
	}
	m.remote.set(name, v)
	if v.commit != nil && !slices.Contains(m.published, v) {
		m.published = append(m.published, v)
	}
}

// deleteOnServer is the admin's own deletion, which needs no proof and is only kept.
func (t turn) deleteOnServer() error { return t.deleteFromServer(pick(t.model, t.remote.under("")...)) }

func (t turn) deleteFromServer(name string) error {
	if name == trunk || t.remote[name].commit == nil {
		return errIdle
	}
	t.publish(name, value{})
	return t.everyday(t.server, []string{"update-ref", "-d", name})
}

func (t turn) collectOnServer() error {
	t.reader.forget()
	return t.everyday(t.server, garbageCollection)
}

// restore brings back a tip or a tag object that no ref of the server holds any more.
func (t turn) restore() error {
	gone := slices.DeleteFunc(slices.Clone(t.dropped), func(v value) bool { return v.tagID == "" && t.remote.hold(v.commit, "") })
	if len(gone) == 0 {
		return errIdle
	}
	v, name := pick(t.model, gone...), t.branch
	if v.tagID != "" {
		name = tags + "restored"
	}
	if t.remote[name].commit != nil {
		return errIdle
	}
	if result := t.try(t.server, "guard", "restore", v.objectID(), "--as", name); result.Status != 0 {
		return fmt.Errorf("%w: %s", errLost, result.Output())
	}
	t.publish(name, v)
	return nil
}
