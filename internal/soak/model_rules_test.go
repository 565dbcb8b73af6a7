package soak

import (
	"maps"
	"slices"
	"strings"
)

const (
	heads    = "refs/heads/"
	tags     = "refs/tags/"
	archives = "refs/archive/"
	tracking = "refs/remotes/origin/"
	trunk    = heads + "main"
)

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
	return v.id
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
		return other == name || r[name].commit == nil || !r[other].reaches(r[name].commit)
	})
}

func (r refs) hold(c *commit, prefix string) bool {
	return slices.ContainsFunc(r.under(prefix), func(name string) bool { return r[name].reaches(c) })
}

// proofs lists all the proofs that hold for a change, in guard's words. With none, it must be refused.
type proofs []string

func (p proofs) and(name string, holds bool) proofs {
	if holds {
		return append(p, name)
	}
	return p
}

// dropProofs are the proofs that lasting refs give for letting a commit go.
func dropProofs(lasting refs, old *commit) proofs {
	var p proofs
	for _, name := range [...]string{trunk, tracking + "main"} {
		if main := lasting[name].commit; main != nil {
			p = p.and("ancestor", main.reaches(old)).and("content", old.landedIn(main))
		}
	}
	return p.and("retained", lasting.hold(old, ""))
}

// update is one ref's change in a push.
type update struct {
	ref      string
	old, new value
	leased   bool
}

func (u update) destructive() bool {
	return u.old.commit != nil && (u.new.commit == nil || strings.HasPrefix(u.ref, tags) || !u.new.reaches(u.old.commit))
}

// pushProofs is the rule table for a push.
func pushProofs(lasting refs, u update) proofs {
	old, tip := u.old.commit, u.new.commit
	switch {
	case !u.destructive():
		return proofs{"free"}
	case u.ref == trunk:
		return proofs{}.and("retained", tip != nil && lasting.hold(old, archives))
	case u.old.tagID != "":
		named := slices.Contains(slices.Collect(maps.Values(lasting)), u.old)
		return proofs{}.and("retained", named).and("carried", u.new.message == u.old.message && tip.reaches(old))
	case tip == nil, strings.HasPrefix(u.ref, archives):
		return dropProofs(lasting, old)
	case strings.HasPrefix(u.ref, tags):
		return dropProofs(lasting, old).and("carried", tip.reaches(old))
	default:
		return dropProofs(lasting, old).and("carried", old.landedIn(tip)).and("lease", u.leased)
	}
}
