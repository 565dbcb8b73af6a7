// Package receive turns the input of a server's hooks into updates for the gate. It decides nothing.
//
// It is part of the guard-receive command, and no promise to importers.
package receive

import (
	"context"
	"fmt"

	"guard.example/guard/internal/exit"
	"guard.example/guard/internal/gate"
	"guard.example/guard/internal/input"
	"guard.example/guard/internal/shim"
)

// Run runs the hook that the call's first argument names. Without arguments that is pre-receive.
func Run(ctx context.Context, call gate.Call) exit.Status {
	name := shim.PreReceive.Event()
	if len(call.Args) > 0 {
		name, call.Args = call.Args[0], call.Args[1:]
	}
	switch name {
	case shim.PreReceive.Event():
		call.Hook = shim.PreReceive
		return call.End(preReceive(ctx, call))
	case shim.ServerTransaction.Event():
		call.Hook = shim.ServerTransaction
		return call.End(call.Transaction(ctx))
	default:
		return call.End(&input.Error{Problem: fmt.Sprintf("guard-receive has no hook %q", name)})
	}
}
