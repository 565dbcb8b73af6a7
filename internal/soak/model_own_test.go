package soak

import (
	"fmt"
	"slices"
	"strings"

	"guard.example/guard/testrepos/oracle"
)

// accounts is who has really pushed what. The account of a change that no developer pushed is "".
type accounts struct {
	// arrived lists the server's commits in the order in which they first came, and first holds by whose push.
	arrived []*commit
	first   map[*commit]string
	// last holds whose push last brought each commit to each ref.
	last map[string]map[*commit]string
	// merged holds what the default branch has ever had, and touched what a change without an account has taken to or
	// from a ref. The server need not know whose those are.
	merged, touched map[*commit]bool
}

func newAccounts(root *commit) *accounts {
	a := &accounts{first: map[*commit]string{}, last: map[string]map[*commit]string{}, merged: map[*commit]bool{}, touched: map[*commit]bool{}}
	a.note("", update{ref: trunk, new: value{commit: root}})
	return a
}

// history returns what a value reaches, which is nothing for an absent ref.
func (v value) history() []*commit {
	if v.commit == nil {
		return nil
	}
	return v.Beyond()
}

func (a *accounts) note(account string, u update) {
	if a.last[u.ref] == nil {
		a.last[u.ref] = map[*commit]string{}
	}
	for _, c := range u.new.history() {
		if _, known := a.first[c]; !known {
			a.first[c], a.arrived = account, append(a.arrived, c)
		}
		if u.old.commit == nil || !u.old.Reaches(c) {
			a.last[u.ref][c] = account
		}
		a.merged[c] = a.merged[c] || u.ref == trunk
	}
	if account == "" && u.old != u.new {
		for _, c := range slices.Concat(u.old.history(), u.new.history()) {
			a.touched[c] = true
		}
	}
}

// ownership is a rewrite, as the rules for own look at it.
type ownership struct {
	*accounts
	lease
	ref, account string
}

// withOwn adds the proof own to the server's verdict on a push by the account.
func (m *model) withOwn(v verdict, account string) verdict {
	for i, c := range v.changes {
		if !c.destructive() || c.new.commit == nil || c.ref == trunk || !strings.HasPrefix(c.ref, heads) {
			continue
		}
		l := lease{pusher: &pusher{headers: m.headers}, old: c.old.commit, new: c.new.commit, lasting: v.lasting.commits("")}
		o := ownership{m.accounts, l, c.ref, account}
		c.reasons = append(c.reasons, o.describe)
		v.changes[i].proofs = c.and("own", o.holds())
	}
	return v
}

func (o ownership) dropped() []*commit {
	return o.old.Beyond(append(slices.Clone(o.lasting), o.new)...)
}

func (o ownership) holds() oracle.Answer {
	all := when(len(o.dropped()) > 0, yes)
	for _, c := range o.dropped() {
		owned := max(o.owns(c), o.ownsOriginal(c))
		all = min(all, max(owned, min(maybe, o.mergesLasting(c)), when(owned == no && oracle.MayCarry(o.new, o.old, c), maybe)))
	}
	return all
}

// owns is sure only of a commit in no version of which anybody else has had a hand.
func (o ownership) owns(c *commit) oracle.Answer {
	if o.first[c] != o.account || o.last[o.ref][c] != o.account {
		return no
	}
	versions := o.versions(c, slices.Clone(o.arrived))
	if len(versions) > 0 {
		original := versions[0]
		plain := o.headers[original].subject == o.headers[c].subject && !c.Reaches(original) && !o.merged[original]
		if plain && o.first[original] != o.account && slices.Index(o.arrived, original) < slices.Index(o.arrived, c) {
			return no
		}
	}
	doubtful := func(v *commit) bool { return o.first[v] != o.account || o.touched[v] || o.merged[v] }
	return max(maybe, when(!slices.ContainsFunc(append(versions, c), doubtful), yes))
}

// ownsOriginal says whether the commit may be a copy of one of the account's, or a copy of such a copy. The account must have
// pushed one of them to the branch.
func (o ownership) ownsOriginal(c *commit) oracle.Answer {
	earlier := o.versions(c, slices.Clone(o.arrived[:slices.Index(o.arrived, c)]))
	return when(slices.ContainsFunc(earlier, func(original *commit) bool {
		pushedCopy := o.first[original] == o.account && o.last[o.ref][c] == o.account
		return c.SameChange(original) != no && (pushedCopy || o.owns(original) != no || o.ownsOriginal(original) != no)
	}), maybe)
}

func (o ownership) describe() string {
	var text strings.Builder
	fmt.Fprintf(&text, "own, for %s:\n", o.account)
	for _, c := range o.dropped() {
		fmt.Fprintf(&text, "  %.7s by %s: first pushed by %q, and to this branch by %q\n", c.ID, o.headers[c].author, o.first[c], o.last[o.ref][c])
	}
	return text.String()
}

// force pushes as somebody who has no hooks.
func (t turn) force() error {
	u := update{ref: t.branch, old: t.remote[t.branch], new: t.refs[t.branch]}
	if u.new.commit == nil || u.new == u.old {
		return errIdle
	}
	return t.send(serverAlone, u)
}

// asAnn and asBob are two accounts. A colleague may be the same author in another clone.
func asAnn(s step) step { return inCloneAt(0, s) }
func asBob(s step) step { return inCloneAt(2, s) }

var ownHabits = [][]step{
	{turn.catchUp, turn.commit, turn.force, turn.amend, turn.force},
	{asAnn(turn.catchUp), asAnn(turn.commit), asAnn(turn.force), asBob(turn.fetch), asBob(turn.adopt), asBob(turn.commit), asBob(turn.force), asAnn(turn.meddle), asAnn(turn.force)},
	{asAnn(turn.catchUp), asAnn(turn.commit), asAnn(turn.force), turn.landOther, asBob(turn.fetch), asBob(turn.adopt), asBob(turn.rebase), asBob(turn.force), asBob(turn.reset), asBob(turn.force), asAnn(turn.amend), asAnn(turn.force)},
	{asAnn(turn.catchUp), asAnn(turn.commit), asAnn(turn.force), asBob(turn.fetch), asBob(turn.adopt), asBob(turn.copy), asBob(onOther(turn.force)), asBob(turn.deleteRemote), asBob(onOther(turn.reset)), asBob(onOther(turn.force))},
	{turn.fetch, turn.adopt, turn.meddle, turn.force},
	{turn.fetch, turn.mergeAny, turn.force, turn.meddle, turn.force},
	{turn.catchUp, turn.commit, turn.force, turn.openRequest, turn.landOther, turn.updateBranch, turn.meddle, turn.force, turn.meddle, turn.force},
}
