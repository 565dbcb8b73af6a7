// Package pusher remembers who pushed which commits to a server. That is the evidence for the proof own.
//
// pre-receive notes each push that guard lets through, without knowing whether git will carry it out. Only when a
// rewrite needs an answer, or the notes have grown long, are they checked against the refs and turned into owners.
// Any push may count against an account, and only one that surely happened counts for it.
package pusher

import (
	"cmp"
	"strings"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/identity"
	"guard.example/guard/internal/state"
)

// account is whoever makes a push or owns a commit. With neither an ID nor an address it is nobody, and owns nothing.
type account struct {
	// ID is a hash of what the server authenticated: the user, and the SSH key where that is known.
	ID string `json:"id,omitempty"`
	// Address is a hash of a pusher's address on the forge, or of the committer's of a commit that is older than the record.
	Address string `json:"address,omitempty"`
	// Name is only for messages.
	Name string `json:"name,omitempty"`
}

// accountOf returns the account that a server has authenticated for a hook. The system account is never one.
func accountOf(env git.Env) account {
	if forge := identity.OnForge(env); forge.StartedPush() {
		return forgeAccount(forge)
	}
	if name, variable := identity.Login(env); name != "" {
		return account{ID: state.Name(variable, name), Name: name}
	}
	return account{}
}

func forgeAccount(forge identity.Forge) account {
	// What the forge pushes for a user is in none of that user's clones.
	if forge.Internal {
		return account{Name: "the forge"}
	}
	if key := forge.DeployKeyID; key != "" {
		return account{ID: state.Name("deploy key", key), Name: "deploy key " + key}
	}
	name := forge.Name
	if forge.KeyID != "" {
		name += " with SSH key " + forge.KeyID
	}
	// A name can be given up and taken by another user, and an id cannot.
	user := cmp.Or(forge.UserID, name)
	return account{ID: state.Name("forge", user, forge.KeyID), Address: hashAddress(forge.Email), Name: name}
}

func hashAddress(address string) string {
	if address == "" {
		return ""
	}
	return state.Name(strings.ToLower(address))
}

// is reports whether a pusher is the given owner.
func (a account) is(owner account) bool {
	if owner.ID != "" {
		return a.ID == owner.ID
	}
	return owner.Address != "" && a.Address == owner.Address
}

// sharedWith returns the owner of what two accounts have had a hand in, which is nobody.
func (a account) sharedWith(other account) account {
	const and = " and "
	if a.Name == "" || other.Name == "" || a.Name == other.Name || strings.Contains(a.Name, and) {
		return account{Name: a.Name}
	}
	return account{Name: a.Name + and + other.Name}
}
