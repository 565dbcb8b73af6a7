// Package hooks turns the input of a clone's hooks into updates for the gate. It decides nothing.
//
// It is part of the guard command, and no promise to importers.
package hooks

import (
	"context"
	"fmt"

	"guard.example/guard/internal/exit"
	"guard.example/guard/internal/gate"
	"guard.example/guard/internal/input"
	"guard.example/guard/internal/shim"
)

// Run runs the hook that the call's first argument names.
func Run(ctx context.Context, call gate.Call) exit.Status {
	var name string
	if len(call.Args) > 0 {
		name, call.Args = call.Args[0], call.Args[1:]
	}
	switch name {
	case shim.PrePush.Event():
		call.Hook = shim.PrePush
		return call.End(prePush(ctx, call))
	case shim.CloneTransaction.Event():
		call.Hook = shim.CloneTransaction
		return call.End(call.Transaction(ctx))
	default:
		return call.End(&input.Error{Problem: fmt.Sprintf("guard has no hook %q", name)})
	}
}
