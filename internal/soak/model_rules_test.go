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
	// reasons are the oracle's words on each proof that it was asked about.
	reasons []string
}

func (p proofs) and(name string, holds bool) proofs {
	if holds {
		p.certain, p.possible = append(p.certain, name), append(p.possible, name)
	}
	return p
}

// andLanded adds a proof that holds if the tip has landed in the target, but for what the excused tips reach.
func (p proofs) andLanded(name string, tip, target *commit, excused ...*commit) proofs {
	v := oracle.Judge(tip, target, excused...)
	p.reasons = append(p.reasons, fmt.Sprintf("%s: %s\n%s", name, v, oracle.Describe(map[string]*commit{"old tip": tip, "target": target})))
	if v.MayProve() && !v.MustProve() {
		p.possible = append(p.possible, name)
	}
	return p.and(name, v.MustProve())
}

// dropProofs are the proofs that lasting refs give for letting a commit go.
func dropProofs(lasting refs, old *commit) proofs {
	var p proofs
	for _, main := range slices.Compact([]*commit{lasting[trunk].commit, lasting[tracking+"main"].commit}) {
		if main != nil {
			p = p.and("ancestor", main.Reaches(old)).andLanded("content", old, main)
		}
	}
	return p.and("retained", lasting.hold(old, ""))
}

// update is one ref's change in a push.
type update struct {
	ref      string
	old, new value
	// named is set if the push names the old tip, and seen holds the tips that count as seen.
	named bool
	seen  []*commit
}

func (u update) destructive() bool {
	return u.old.commit != nil && (u.new.commit == nil || strings.HasPrefix(u.ref, tags) || !u.new.Reaches(u.old.commit))
}

// pushProofs is the rule table for a push.
func pushProofs(lasting refs, u update) proofs {
	old, tip := u.old.commit, u.new.commit
	switch {
	case !u.destructive():
		return proofs{}.and("free", true)
	case u.ref == trunk:
		return proofs{}.and("retained", tip != nil && lasting.hold(old, archives))
	case u.old.tagID != "":
		named := slices.Contains(slices.Collect(maps.Values(lasting)), u.old)
		return proofs{}.and("retained", named).and("carried", u.new.message == u.old.message && tip.Reaches(old))
	case tip == nil, strings.HasPrefix(u.ref, archives):
		return dropProofs(lasting, old)
	case strings.HasPrefix(u.ref, tags):
		return dropProofs(lasting, old).and("carried", tip.Reaches(old))
	case len(u.seen) > 0:
		return dropProofs(lasting, old).andLanded("carried", old, tip).andLanded("lease", old, tip, u.seen...)
	default:
		return dropProofs(lasting, old).andLanded("carried", old, tip).and("lease", u.named)
	}
}
