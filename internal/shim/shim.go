// Package shim writes the shell that stands between git and guard's binaries.
//
// git runs reference-transaction hundreds of times in one rebase, so that shim uses only shell builtins until a line
// may need judging. Every shim also knows what to do when its binary is gone. Installed shims outlive the release
// that wrote them: the arguments that they pass are a promise.
package shim

import (
	_ "embed"
	"strings"

	"guard.example/guard/internal/text"
)

// Hook is one of guard's hooks.
type Hook int

// A clone's hooks start guard, and a server's guard-receive.
const (
	PrePush Hook = iota + 1
	CloneTransaction
	CloneReceive
	PreReceive
	ServerTransaction
)

// Event returns git's name for the hook.
func (h Hook) Event() string {
	return [...]string{
		PrePush: "pre-push", CloneTransaction: "reference-transaction", CloneReceive: "pre-receive",
		PreReceive: "pre-receive", ServerTransaction: "reference-transaction",
	}[h]
}

// Role is the end of a push that a repository is guarded as. Both ends use reference-transaction, and judge
// differently there, so a repository or a hooks directory has only one. The install record of a coding agent, which has
// no shims, uses the type for its word "agent".
type Role string

// Install records store these values.
const (
	Clone  Role = "clone"
	Server Role = "server"
)

// ReceivingClone is a clone that people can push to, such as a bare one. It is recorded as a clone.
const ReceivingClone Role = "receiving clone"

// Hooks returns the role's hooks.
func (r Role) Hooks() []Hook {
	return map[Role][]Hook{
		Clone:          {PrePush, CloneTransaction},
		ReceivingClone: {PrePush, CloneTransaction, CloneReceive},
		Server:         {PreReceive, ServerTransaction},
	}[r]
}

// PossibleHooks returns the hooks that an earlier install may have left. A clone starts and stops receiving as it is used.
func (r Role) PossibleHooks() []Hook {
	if r == Clone {
		return ReceivingClone.Hooks()
	}
	return r.Hooks()
}

// The scripts expect $guard to name the binary.
var (
	//go:embed pre-push.sh
	prePush string
	//go:embed pre-receive.sh
	preReceive string
	// In this one, $# counts the state and the lines read so far. With the eighth line guard takes over, and if it is
	// missing the loop goes on without collecting more.
	//
	//go:embed reference-transaction.sh
	transaction string
)

// Script returns the hook as the body of a sh script, without the #! line. It reads git's arguments and input,
// and always ends the shell that runs it. binary is an absolute path.
func (h Hook) Script(binary string) string {
	body := [...]string{
		PrePush:           prePush,
		CloneTransaction:  transaction,
		CloneReceive:      strings.ReplaceAll(preReceive, `exec "$guard" `, `exec "$guard" hook `),
		PreReceive:        preReceive,
		ServerTransaction: strings.ReplaceAll(transaction, `"$guard" hook `, `"$guard" `),
	}[h]
	return "guard=" + text.Quote(binary) + "\n" + body
}
