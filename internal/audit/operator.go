package audit

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/identity"
)

// Operator names who made a change, and is empty if that is not known. It is a claim for the log, and no verdict
// depends on it.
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

// ForgePusher names the user of Gitea or Forgejo for whom a push is made.
func ForgePusher(env git.Env) Operator {
	forge := identity.OnForge(env)
	if forge.DeployKeyID != "" {
		return Operator("deploy key " + forge.DeployKeyID)
	}
	return Operator(forge.Name)
}

// Pusher names whoever pushes to a server: the user of a forge, of gitolite or of a web server, or else the account.
func Pusher(env git.Env) Operator {
	login, _ := identity.Login(env)
	name := cmp.Or(ForgePusher(env), Operator(login))
	// A web server and git daemon set this. Their own account says nothing of a client that gave no name.
	if name != "" || env.Value("REMOTE_ADDR") != "" {
		return name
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

// Shown returns the log as guard log shows it. onForge says that it is from a forge's repository.
func (l Log) Shown(onForge bool) Log {
	l.Records = slices.Clone(l.Records)
	for i, r := range l.Records {
		// Where the forge named nobody, the first release wrote the forge's own account. It logged pushes in pre-receive.
		if onForge && r.Surface == Transaction {
			l.Records[i].Operator = ""
		}
		l.Records[i].Change = ""
	}
	return l
}
