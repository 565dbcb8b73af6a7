package proof

import (
	"slices"
	"strings"
)

// Place is where an operation is seen. It picks the column of the rule table. The zero value refuses everything.
type Place int

// The places.
const (
	// Remote is a push, seen by the clone that sends it.
	Remote Place = iota + 1
	// Server is a push, seen by the repository that receives it.
	Server
	// Clone is a change to a clone's own refs.
	Clone
	// KeepOnly is a change that must not be vetoed, so that whatever it drops is [Kept]: one made on a server itself,
	// the branch that a rename overwrites, and what has no proof in an operation that a veto would wreck.
	KeepOnly
)

func (p Place) isPush() bool { return p == Remote || p == Server }

// Side is the repository whose refs change, as it is before the operation.
type Side struct {
	Place Place
	// Refs holds every ref. A HEAD among them names the default branch, so that of a clone with a work tree is left out.
	Refs []Ref
	// Partial says that Refs lacks some after all. No proof then rests on what the refs do not reach.
	Partial bool
	// Unconfirmed holds the tracking refs that may be stale. They vouch for nothing, and still tell which branch is the default.
	Unconfirmed map[RefName]bool
	// Remotes names the remotes of a clone.
	Remotes []string
	// InitBranch is init.defaultBranch.
	InitBranch string
	// Protected reports whether a ref is treated like the default branch. Nil protects none.
	Protected func(RefName) bool
	// Withheld lists the proofs that are not accepted.
	Withheld []Proof
	// Leases holds, by ref, the evidence for the proof [Leased].
	Leases map[RefName]Lease
	// Owners is the evidence for the proof [Own]. It is nil unless a server has authenticated the pusher.
	Owners Owners
	// Pulls holds the pull refs that a forge is known to have now. Those among Refs count for nothing.
	Pulls []Ref
	// FetchedFrom returns, for branches of a clone, the pull ref that was last fetched into each. It may be nil.
	FetchedFrom func(branches []RefName) map[RefName]Ref
	// Upstream is, in a push to a fork, the default branch of the repository that it was forked from.
	Upstream Ref
}

// Lease is what whoever rewrites a branch has seen of it.
type Lease struct {
	// Named is the tip that a push says it replaces.
	Named ID
	// Held lists, for a push to a [Remote], the tips that the branch being pushed has had, the oldest first. Made lists
	// those of them that were made there, by a commit or a rebase.
	Held, Made []ID
	// Tracked lists the tips that the ref itself is known to have had, from this clone's fetches and pushes, the oldest first.
	Tracked []ID
	// Pushed is the tip that this clone last pushed to the ref, and NoBranch says that the source is no branch.
	Pushed   ID
	NoBranch bool
}

// IsProtected reports whether the settings protect a ref.
func (s Side) IsProtected(name RefName) bool { return s.Protected != nil && s.Protected(name) }

// DefaultBranches returns the default branch. In a clone there is one for each remote, in a tracking and a local copy.
func (s Side) DefaultBranches() []RefName {
	refs := make(map[RefName]Ref, len(s.Refs))
	for _, ref := range s.Refs {
		refs[ref.Name] = ref
	}
	var defaults []RefName
	add := func(name RefName) {
		if ref, exists := refs[name]; exists && ref.Target != "" {
			name = ref.Target
		}
		if _, exists := refs[name]; exists && !slices.Contains(defaults, name) {
			defaults = append(defaults, name)
		}
	}
	named := false
	for _, remote := range s.Remotes {
		prefix := string(Tracking) + remote + "/"
		named = named || refs[RefName(prefix+"HEAD")].Target != ""
		if short := s.defaultIn(refs, prefix, RefName(prefix+"HEAD")); short != "" {
			add(Branch.Ref(short))
			add(RefName(prefix + short))
		}
	}
	if !named {
		add(Branch.Ref(s.defaultIn(refs, string(Branch), "HEAD")))
	}
	return defaults
}

// UsualDefaults returns the short names that are tried in turn for the default branch, if HEAD names none.
func UsualDefaults(initBranch string) []string {
	return []string{initBranch, "main", "master", "trunk"}
}

// defaultIn returns the short name of the default branch among the branches under a prefix, or "".
func (s Side) defaultIn(refs map[RefName]Ref, prefix string, head RefName) string {
	named, _ := strings.CutPrefix(string(refs[head].Target), prefix)
	for _, short := range append([]string{named}, UsualDefaults(s.InitBranch)...) {
		if _, exists := refs[RefName(prefix+short)]; exists {
			return short
		}
	}
	return ""
}

// protectsBranch reports whether a ref is a protected branch or, in a clone, the tracking copy of one.
func (s Side) protectsBranch(name RefName) bool {
	switch name.Kind() {
	case Branch:
		return s.IsProtected(name)
	case Tracking:
		return slices.ContainsFunc(s.Remotes, func(remote string) bool {
			short, ok := strings.CutPrefix(name.Short(), remote+"/")
			return ok && s.IsProtected(Branch.Ref(short))
		})
	default:
		return false
	}
}

// canVouch reports whether a ref may be a witness.
func (s Side) canVouch(ref Ref) bool {
	return ref.Target == "" && !s.Unconfirmed[ref.Name] && (ref.Name.HoldsWork() || s.Place == Clone && ref.Name.Kind() == Tracking)
}
