// Package identity reads who a server says is pushing. The log and the proof own both go by it.
package identity

import (
	"cmp"

	"guard.example/guard/internal/git"
)

// Forge is what Gitea or Forgejo tells a hook of the pusher. What it does not tell is empty.
type Forge struct {
	UserID, Name, Email string
	// KeyID is that of an SSH key. With a DeployKeyID, the user is the repository's owner and not the pusher.
	KeyID, DeployKeyID string
	// Internal says that the forge itself pushes for the user, as for a web edit.
	Internal bool
}

// OnForge reads a hook's environment.
func OnForge(env git.Env) Forge {
	value := func(name string) string { return cmp.Or(env.Value("GITEA_"+name), env.Value("FORGEJO_"+name)) }
	key := func(name string) string {
		if id := value(name); id != "0" {
			return id
		}
		return ""
	}
	return Forge{
		UserID: value("PUSHER_ID"), Name: value("PUSHER_NAME"), Email: value("PUSHER_EMAIL"),
		KeyID: key("KEY_ID"), DeployKeyID: key("DEPLOY_KEY_ID"),
		Internal: env.Value("SSH_ORIGINAL_COMMAND") == "gitea-internal" || value("INTERNAL_PUSH") == "true",
	}
}

// StartedPush reports whether the hook runs under a forge at all.
func (f Forge) StartedPush() bool { return f.UserID != "" || f.Name != "" }

// Login returns the user whom gitolite or a web server has authenticated, if any, and the variable that says so.
func Login(env git.Env) (name, variable string) {
	for _, variable := range [...]string{"GL_USER", "REMOTE_USER"} {
		if name := env.Value(variable); name != "" {
			return name, variable
		}
	}
	return "", ""
}
