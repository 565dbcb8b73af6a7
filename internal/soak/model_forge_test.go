package soak

import (
	"fmt"
	"path"

	"guard.example/guard/testrepos/oracle"
)

// forge is the committer of what is done on the web. The forge's part is played in the server's directory.
const forge = "forge"

// openRequest gives the server's branch a pull ref, which follows it until the request is closed.
func (t turn) openRequest() error {
	tip := t.remote[t.branch].commit
	if tip == nil || t.requests[t.branch] != "" || t.remote[trunk].Reaches(tip) {
		return errIdle
	}
	t.requests[t.branch] = fmt.Sprint(pulls, len(t.pulls)+1, "/head")
	return t.followRequests()
}

// followRequests moves each open request to the tip of its branch, and closes it if the branch is gone.
func (m *model) followRequests() error {
	for branch, pull := range m.requests {
		if tip := m.remote[branch]; tip.commit == nil {
			delete(m.requests, branch)
		} else if tip != m.pulls[pull] {
			m.pulls[pull] = tip
			if err := m.everyday(m.server, []string{"update-ref", pull, tip.ID}); err != nil {
				return err
			}
		}
	}
	return nil
}

// closeRequest runs no command, and so does not count as a step.
func (t turn) closeRequest() error {
	delete(t.requests, t.branch)
	return errIdle
}

// request returns the tips of main and of the branch, if that has an open request with something to merge.
func (t turn) request() (main, tip *commit, open bool) {
	main, tip = t.remote[trunk].commit, t.remote[t.branch].commit
	return main, tip, t.requests[t.branch] != "" && !main.Reaches(tip)
}

// onWeb is the header of a commit that the forge makes for somebody.
func (t turn) onWeb() header {
	h := t.fresh(pick(t.model, t.clones...).name)
	h.committer.name = forge
	return h
}

func (t turn) advanceOnServer(name string, tip *commit) error {
	if err := t.store(t.server.Dir, tip); err != nil {
		return err
	}
	t.publish(name, value{commit: tip})
	return t.everyday(t.server, []string{"update-ref", name, tip.ID})
}

// suggest commits a reviewer's suggestion.
func (t turn) suggest() error {
	_, tip, open := t.request()
	if !open {
		return errIdle
	}
	return t.advanceOnServer(t.branch, t.sign(oracle.NewCommit("web edit", t.author.Edit(tip.Tree), tip), t.onWeb()))
}

// landOther moves the server's main on, as somebody else's request would.
func (t turn) landOther() error {
	main := t.remote[trunk].commit
	return t.advanceOnServer(trunk, t.sign(oracle.NewCommit("other request", t.author.Edit(main.Tree), main), t.onWeb()))
}

// updateByMerge is "Update branch". A conflict is settled in the web's editor, which is work.
func (t turn) updateByMerge() error {
	main, tip, open := t.request()
	if !open || tip.Reaches(main) {
		return errIdle
	}
	return t.advanceOnServer(t.branch, t.sign(oracle.NewCommit("update by merge", t.author.Resolve(tip, main), tip, main), t.onWeb()))
}

// updateByRebase is "Update branch" too. A forge does it by a forced push, which the server's hook judges.
func (t turn) updateByRebase() error {
	main, old, open := t.request()
	if !open || old.Reaches(main) {
		return errIdle
	}
	tip, made := t.replay(main, picks(old, main), forge)
	if len(made) == 0 {
		return errIdle
	}
	if err := t.store(t.server.Dir, tip); err != nil {
		return err
	}
	u := update{ref: t.branch, old: value{commit: old}, new: value{commit: tip}}
	allowed, err := t.judged(t.try(t.server, "git", "push", "--force", ".", tip.ID+":"+t.branch), pushVerdict(onServer, t.remote, nil, u))
	if allowed {
		t.publish(u.ref, u.new)
	}
	return err
}

func (t turn) squashRequest() error {
	main, tip, open := t.request()
	if !open {
		return errIdle
	}
	m := oracle.Merge(main, tip)
	squashed := main.Child("squash", m.Tree)
	if !m.Clean() || squashed == main {
		return errIdle
	}
	delete(t.requests, t.branch)
	return t.advanceOnServer(trunk, t.sign(squashed, t.onWeb()))
}

// deleteOnWeb is the button that a merged or closed request shows.
func (t turn) deleteOnWeb() error {
	if t.requests[t.branch] != "" {
		return errIdle
	}
	return t.deleteFromServer(t.branch)
}

// review fetches one of the latest requests into the branch.
func (t turn) review() error {
	if len(t.pulls) == 0 {
		return errIdle
	}
	pull := fmt.Sprint(pulls, len(t.pulls)-t.random.IntN(min(2, len(t.pulls))), "/head")
	tip := t.pulls[pull].commit
	if tip == t.tip() {
		return errIdle
	}
	if err := t.leave(t.branch); err != nil {
		return err
	}
	t.moved(tip)
	t.reviewed[t.branch] = append(t.reviewed[t.branch], fetched{tip, len(t.held[t.branch]), t.branch})
	return t.git("fetch", "--no-tags", "origin", "+"+pull[len("refs/"):]+":"+path.Base(t.branch))
}

// fetched is an entry of a branch's reflog that a fetch of a pull ref wrote.
type fetched struct {
	tip *commit
	// entries is the length of the reflog after it, and into the name that the branch had then.
	entries int
	into    string
}

// fromPull says whether the reflog shows that the branch's tip was fetched from a pull ref into this very branch.
func (c *clone) fromPull(branch string) oracle.Answer {
	found := no
	for _, f := range c.reviewed[branch] {
		if f.tip == c.refs[branch].commit {
			found = max(found, maybe, when(f.entries == len(c.held[branch]) && f.into == branch, yes))
		}
	}
	return found
}
