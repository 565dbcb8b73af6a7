package gate

import (
	"crypto/rand"
	"os"

	"guard.example/guard/internal/git"
)

// Operation names one run of git or of guard, so that a change is kept and logged once however many hooks see it.
// It never stands in for a proof. Where none is needed, it lets a later hook skip what is kept already.
// The zero value is an operation that cannot be recognised again.
type Operation string

// operationVariable hands a command's operation to the hooks of the git that it starts.
const operationVariable = "GUARD_OPERATION"

// NewOperation returns the operation of one of guard's own commands.
func NewOperation() Operation { return Operation(rand.Text()) }

// Variable returns the environment entry that makes a git part of the operation.
func (o Operation) Variable() string { return operationVariable + "=" + string(o) }

// OperationOf returns the operation that a hook runs in. It is a command's only if that command started git.
func OperationOf(env git.Env, caller git.Caller) Operation {
	if inherited := env.Value(operationVariable); inherited != "" {
		return Operation(inherited)
	}
	if caller.ID == "" {
		return ""
	}
	host, _ := os.Hostname() // Nodes on shared storage count their processes separately.
	return Operation(host + " " + caller.ID)
}
