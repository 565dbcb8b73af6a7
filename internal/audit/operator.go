package audit

import (
	"cmp"
	"os"
	"strings"

	"guard.example/guard/internal/git"
)

// Operator names who made a change. It is a claim for the log, and no verdict depends on it.
type Operator string

// Developer names whoever works in a clone: as git would sign a commit, or else by account.
func Developer(env git.Env, config git.Config) Operator {
	name := cmp.Or(env.Value("GIT_COMMITTER_NAME"), config.Value("user.name"))
	email := cmp.Or(env.Value("GIT_COMMITTER_EMAIL"), config.Value("user.email"))
	if name != "" && email != "" {
		return Operator(name + " <" + email + ">")
	}
	return cmp.Or(Operator(name+email), Account())
}

// Pusher names whoever changes a server: the user of Gitea or Forgejo, of gitolite or of a web server, or else the account.
func Pusher(env git.Env) Operator {
	name := cmp.Or(env.Value("GITEA_PUSHER_NAME"), env.Value("FORGEJO_PUSHER_NAME"), env.Value("GL_USER"), env.Value("REMOTE_USER"))
	if name != "" {
		return Operator(name)
	}
	return Account()
}

// Account names the system account that guard runs as.
func Account() Operator { return Operator(git.LookUpAccount(os.Getuid()).Name) }

// Short returns the name without the email address.
func (o Operator) Short() string {
	name, _, _ := strings.Cut(string(o), " <")
	return name
}
