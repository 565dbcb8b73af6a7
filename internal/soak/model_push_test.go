package soak

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// manner is how a push is made. Without the clone's hook, the server must stand alone.
type manner []string

var (
	unforced    = manner{}
	forced      = manner{"--force"}
	withLease   = manner{"--force-with-lease"}
	serverAlone = manner{"--force", "--no-verify"}
)

func (t turn) push() error {
	u := update{ref: t.branch, old: t.remote[t.branch], new: t.refs[t.branch]}
	if u.new.commit == nil || u.new == u.old {
		return errIdle
	}
	how := pick(t.model, unforced, forced, forced, withLease, withLease, serverAlone, serverAlone)
	if slices.Equal(how, withLease) && t.refs[t.upstream()] != u.old {
		return t.rejectedByGit(how, u.ref)
	}
	if !slices.Equal(how, serverAlone) {
		// A fetch is not seeing: only what was once on the branch itself counts.
		u.pusher = &pusher{name: t.name, headers: t.headers, reflog: t.held[t.branch]}
	}
	if named := t.refs[t.upstream()]; u.destructive() && len(how) > 0 && named.commit != nil && t.oneIn(4) {
		// A script names the tip that it last fetched, which may be stale.
		how = slices.Concat(how, manner{"-o", "guard.lease=" + u.ref + ":" + named.ID})
		u.named, u.misnamed = named == u.old, named != u.old
	}
	return t.send(how, u)
}

// deploy forces the branch from a source that is no branch, and so has no reflog.
func (t turn) deploy() error {
	u := update{ref: t.branch, old: t.remote[t.branch], new: t.refs[t.branch]}
	if u.new.commit == nil || u.new == u.old {
		return errIdle
	}
	u.pusher = &pusher{name: t.name, headers: t.headers, reflog: t.pushed[t.branch], deploy: true}
	return t.send(forced, u)
}

func (t turn) pushTag() error {
	names := slices.DeleteFunc(t.refs.under(tags), func(name string) bool { return t.refs[name] == t.remote[name] })
	if len(names) == 0 {
		return errIdle
	}
	name := pick(t.model, names...)
	return t.send(pick(t.model, unforced, forced, forced, serverAlone), update{ref: name, old: t.remote[name], new: t.refs[name]})
}

// archive keeps what was last fetched of the branch, and may have to overwrite another archive for that.
func (t turn) archive() error {
	name := archives + pick(t.model, "old", "older")
	u := update{ref: name, old: t.remote[name], new: t.refs[t.upstream()]}
	if u.new.commit == nil || u.new == u.old {
		return errIdle
	}
	return t.send(pick(t.model, forced, serverAlone), u)
}

func (t turn) deleteRemote() error { return t.deleteRemoteRefs(t.branch) }

func (t turn) deleteRemoteBoth() error { return t.deleteRemoteRefs(t.branch, t.other) }

func (t turn) deleteRemoteArchive() error {
	return t.deleteRemoteRefs(archives + pick(t.model, "old", "older"))
}

func (t turn) deleteAnyRemote() error {
	return t.deleteRemoteRefs(pick(t.model, t.remote.under("")...))
}

// deleteRemotePair deletes the branch together with a ref that would have vouched for it.
func (t turn) deleteRemotePair() error {
	witnesses := t.remote.witnesses(t.branch, "")
	if len(witnesses) == 0 {
		return errIdle
	}
	return t.deleteRemoteRefs(t.branch, pick(t.model, witnesses...))
}

func (t turn) deleteRemoteRefs(names ...string) error {
	var updates []update
	for _, name := range names {
		if t.remote[name].commit == nil {
			return errIdle
		}
		updates = append(updates, update{ref: name, old: t.remote[name]})
	}
	return t.send(pick(t.model, forced, serverAlone), updates...)
}

func (t turn) rejectedByGit(how manner, refspec string) error {
	result := t.try(t.Repo, "git", slices.Concat(manner{"push"}, how, manner{"origin", refspec})...)
	if !strings.Contains(result.Stderr, "! [rejected]") || strings.Contains(result.Stderr, "guard: ") {
		return fmt.Errorf("%w: want git's own rejection and no word from guard:\n%s", errAstray, result.Output())
	}
	return nil
}

// refspec names a branch or tag as its user would, since the lease rests on the reflog of the source.
func (u update) refspec() string {
	switch {
	case u.new.commit == nil:
		return ":" + u.ref
	case strings.HasPrefix(u.ref, archives), u.pusher != nil && u.pusher.deploy:
		return u.new.ID + ":" + u.ref
	default:
		return u.ref
	}
}

// send pushes one update or several deletions.
func (t turn) send(how manner, updates ...update) error {
	first := updates[0]
	if len(how) == 0 && first.destructive() {
		return t.rejectedByGit(how, first.refspec())
	}
	args := slices.Concat(manner{"push"}, how, manner{"origin"})
	for _, u := range updates {
		args = append(args, u.refspec())
	}
	var want []verdict
	if !slices.Contains(how, "--no-verify") {
		want = append(want, pushVerdict(beforePush, t.remote, t.pulls, updates...))
	}
	// Outside a forge the server counts no pull ref, so it may refuse a deletion that the clone has let pass.
	if len(want) == 0 || first.new.commit == nil && t.pulls.hold(first.old.commit, "") {
		want = append(want, t.withOwn(pushVerdict(onServer, t.remote, nil, updates...), t.name))
	}
	// The server is on a path, and so sees the variables of the push.
	result := t.try(t.With("REMOTE_USER="+t.name), "git", args...)
	t.touched = t.Repo
	if allowed, err := t.judged(result, want...); err != nil || !allowed {
		return err
	}
	for _, u := range updates {
		t.publishAs(t.name, u.ref, u.new)
		if !strings.HasPrefix(u.ref, heads) {
			continue
		}
		t.refs.set(tracking+path.Base(u.ref), u.new)
		if t.pushed[u.ref] = append(t.pushed[u.ref], u.new.commit); u.new.commit == nil {
			delete(t.pushed, u.ref)
		}
	}
	return nil
}
