package soak

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"guard.example/guard/testrepos/oracle"
)

const (
	heads    = "refs/heads/"
	tags     = "refs/tags/"
	archives = "refs/archive/"
	tracking = "refs/remotes/origin/"
	pulls    = "refs/pull/"
	trunk    = heads + "main"
)

// commit is the model's copy of a commit.
type commit = oracle.Commit

// value is what a ref points at. The zero value is an absent ref.
type value struct {
	*commit
	// tagID and message are set for an annotated tag.
	tagID, message string
}

func (v value) objectID() string {
	if v.tagID != "" {
		return v.tagID
	}
	return v.ID
}

// refs is one repository's refs, by full name.
type refs map[string]value

func (r refs) under(prefixes ...string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r)), func(name string) bool {
		return !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	})
}

func (r refs) set(name string, v value) {
	if r[name] = v; v.commit == nil {
		delete(r, name)
	}
}

func (r refs) without(names ...string) refs {
	rest := maps.Clone(r)
	for _, name := range names {
		delete(rest, name)
	}
	return rest
}

func (r refs) ids() map[string]string {
	ids := map[string]string{}
	for name, v := range r {
		ids[name] = v.objectID()
	}
	return ids
}

// commits returns what the refs under the prefixes point at, each once.
func (r refs) commits(prefixes ...string) []*commit {
	var tips []*commit
	for _, name := range r.under(prefixes...) {
		if !slices.Contains(tips, r[name].commit) {
			tips = append(tips, r[name].commit)
		}
	}
	return tips
}

// witnesses returns the other refs under the prefix that reach a ref's commit.
func (r refs) witnesses(name, prefix string) []string {
	return slices.DeleteFunc(r.under(prefix), func(other string) bool {
		return other == name || r[name].commit == nil || !r[other].Reaches(r[name].commit)
	})
}

func (r refs) hold(c *commit, prefix string) bool {
	return slices.ContainsFunc(r.under(prefix), func(name string) bool { return r[name].Reaches(c) })
}

// proofs lists the proofs for a change, in guard's words. With one that is certain the change must be allowed, and
// with none that is possible it must be refused. In between, the model follows guard.
type proofs struct {
	// possible includes certain.
	certain, possible []string
	// restsOnPull is set if only a pull ref makes a proof certain.
	restsOnPull bool
	// reasons give the oracle's words on each proof that it was asked about.
	reasons []func() string
}

func (p proofs) and(name string, holds oracle.Answer) proofs {
	if holds >= maybe {
		p.possible = append(p.possible, name)
	}
	if holds == yes {
		p.certain = append(p.certain, name)
	}
	return p
}

// andLanded adds a proof that holds if the tip has landed in one of the targets. It is no surer than atMost.
func (p proofs) andLanded(name string, atMost oracle.Answer, tip *commit, targets ...*commit) proofs {
	best := no
	for _, target := range targets {
		v := oracle.Judge(tip, target)
		p.reasons = append(p.reasons, func() string {
			return fmt.Sprintf("%s in %.7s: %s\n%s", name, target.ID, v, oracle.Describe(map[string]*commit{"old tip": tip, "target": target}))
		})
		if best = max(best, v.Answer()); best >= atMost {
			break
		}
	}
	return p.and(name, min(best, atMost))
}

// andPull adds the proof that a pull ref gives for deleting a branch.
func (p proofs) andPull(holds oracle.Answer) proofs {
	p.restsOnPull = holds == yes && len(p.certain) == 0
	return p.and("retained", holds)
}

// andPulls adds what the forge's pull refs prove. One that is not the old tip itself may never be fetched.
// An archive needs a request that has landed.
func (p proofs) andPulls(forge refs, old *commit, main *commit, isBranch bool) proofs {
	holds := no
	for _, pull := range forge.commits("") {
		if pull.Reaches(old) {
			holds = max(holds, maybe, when(pull == old, yes))
			p = p.andLanded("content", maybe, pull, main) // The old tip is an earlier state of this request.
		}
	}
	return p.andPull(when(isBranch, holds))
}

// dropProofs are the proofs that lasting refs give for letting a commit go, whatever ref held it.
func dropProofs(lasting refs, old *commit) proofs {
	mains := slices.DeleteFunc(slices.Compact([]*commit{lasting[trunk].commit, lasting[tracking+"main"].commit}), func(c *commit) bool { return c == nil })
	return proofs{}.and("ancestor", when(reachedBy(old, mains), yes)).
		and("retained", when(lasting.hold(old, ""), yes)).
		andLanded("content", yes, old, mains...)
}

// deletionProofs are those for a branch or an archive, and for a tag in a clone.
func deletionProofs(lasting refs, u update) proofs {
	// A clone deletes a tag as it does a branch, but carried is not defined for a tag.
	isTag := strings.HasPrefix(u.ref, tags)
	p, old := dropProofs(lasting, u.old.commit), u.old.commit
	var plain, moved []*commit
	for _, other := range lasting.commits(heads, tracking) {
		// The search for the other branch goes by equal edits at equal paths, and need not follow every move.
		if isTag || slices.ContainsFunc(slices.Concat(old.Beyond(other), other.Beyond(old)), (*commit).MovesFile) {
			moved = append(moved, other)
		} else {
			plain = append(plain, other)
		}
	}
	return p.andLanded("carried", yes, old, plain...).andLanded("carried", maybe, old, moved...)
}

// update is one ref's change.
type update struct {
	ref      string
	old, new value
	// named is set if the push names the old tip, and misnamed if it names another.
	named, misnamed bool
	// pusher is set if a clone's hook looks at a rewrite.
	pusher *pusher
}

func (u update) destructive() bool {
	return u.old.commit != nil && (u.new.commit == nil || strings.HasPrefix(u.ref, tags) || !u.new.Reaches(u.old.commit))
}

// pushVerdict is what a hook makes of a push, given the server's refs and the pull refs that it counts.
func pushVerdict(judge hook, server, forge refs, updates ...update) verdict {
	v := verdict{judge: judge, lasting: server}
	for _, u := range updates {
		v.lasting = v.lasting.without(u.ref)
	}
	for _, u := range updates {
		p := pushProofs(v.lasting, u)
		if len(updates) == 1 && u.new.commit == nil && u.ref != trunk && !strings.HasPrefix(u.ref, tags) {
			p = p.andPulls(forge, u.old.commit, server[trunk].commit, strings.HasPrefix(u.ref, heads))
		}
		v.changes = append(v.changes, judgment{u, p})
	}
	return v
}

// pushProofs is the rule table for a push.
func pushProofs(lasting refs, u update) proofs {
	old, tip := u.old.commit, u.new.commit
	switch {
	case !u.destructive():
		return proofs{}.and("free", yes)
	case u.ref == trunk:
		return proofs{}.and("retained", when(tip != nil && lasting.hold(old, archives), yes))
	case u.old.tagID != "":
		named := slices.Contains(slices.Collect(maps.Values(lasting)), u.old)
		return proofs{}.and("retained", when(named, yes)).and("carried", tagCarried(u.old, u.new))
	case strings.HasPrefix(u.ref, tags):
		return dropProofs(lasting, old).and("carried", when(tip != nil && tip.Reaches(old), yes))
	case tip == nil, strings.HasPrefix(u.ref, archives):
		return deletionProofs(lasting, u)
	}
	p := dropProofs(lasting, old).andLanded("carried", yes, old, tip)
	if u.pusher == nil {
		return p.and("lease", when(u.named, yes))
	}
	l := lease{u.pusher, u.named, old, tip, lasting.commits("")}
	p.reasons = append(p.reasons, l.describe)
	// What is carried needs no lease. A server may hold a wrong name against the push.
	holds := max(l.holds(), when(slices.Contains(p.possible, "carried"), maybe))
	return p.and("lease", min(holds, max(maybe, when(!u.misnamed, yes))))
}

// tagCarried says whether an annotated tag moves to a descendant, and its message stays or was a single line.
func tagCarried(old, new value) oracle.Answer {
	switch {
	case new.commit == nil || !new.Reaches(old.commit):
		return no
	case new.message == old.message:
		return yes
	case strings.Contains(old.message, "\n"):
		return no
	case new.tagID == "" || new.commit == old.commit:
		return maybe // The tag stops being annotated, or does not move at all.
	}
	return yes
}
