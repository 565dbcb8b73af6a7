package proof

import (
	"slices"
	"strings"
)

// RefName is the full name of a ref, such as refs/heads/main.
type RefName string

// Kind is the namespace of a ref, which picks its row in the rule table. Its value is the prefix of such refs.
type Kind string

// The kinds of ref.
const (
	Branch   Kind = "refs/heads/"
	Tag      Kind = "refs/tags/"
	Archive  Kind = "refs/archive/"
	Tracking Kind = "refs/remotes/"
	Pull     Kind = "refs/pull/"
	Review   Kind = "refs/for/"
	Reserved Kind = "refs/guard/"
	Other    Kind = ""
)

// Ref returns the ref of this kind with the given short name.
func (k Kind) Ref(short string) RefName { return RefName(string(k) + short) }

// Kind returns the namespace that the ref is in.
func (n RefName) Kind() Kind {
	for _, kind := range [...]Kind{Branch, Tag, Archive, Tracking, Pull, Review, Reserved} {
		if strings.HasPrefix(string(n), string(kind)) {
			return kind
		}
	}
	return Other
}

// Short returns the name without the prefix of its kind.
func (n RefName) Short() string { return string(n[len(n.Kind()):]) }

// HoldsWork reports whether the ref is a branch, a tag or an archive.
func (n RefName) HoldsWork() bool {
	kind := n.Kind()
	return kind == Branch || kind == Tag || kind == Archive
}

// IsLongLived reports whether a branch has the name of one that is merged again and again, and is never done with.
func IsLongLived(name RefName) bool {
	usual := []string{"main", "master", "trunk", "develop", "dev", "next", "stable", "staging", "production", "gh-pages"}
	short := name.Short()
	return name.Kind() == Branch && (slices.Contains(usual, short) || strings.HasPrefix(short, "release/") ||
		strings.HasPrefix(short, "release-") && !strings.Contains(short, "/"))
}

// Ref is a ref and its value.
type Ref struct {
	Name RefName
	ID   ID
	// Target is the ref that a symbolic ref finally leads to, and empty for any other ref.
	Target RefName
}

// Update moves a ref. Old is the value that the ref really has, not what a client claims.
// A zero Old creates the ref and a zero New deletes it.
type Update struct {
	Ref      RefName
	Old, New ID
}

// Deletes reports whether the update removes its ref.
func (u Update) Deletes() bool { return u.New == "" }
