// Package receive turns the input of a server's hooks into updates for the gate. It decides nothing.
//
// It is part of the guard-receive command, and no promise to importers.
package receive

import (
	"context"

	"guard.example/guard/internal/exit"
	"guard.example/guard/internal/hook"
	"guard.example/guard/internal/shim"
)

// Run runs the hook that the call's first argument names. Without arguments that is pre-receive.
func Run(ctx context.Context, call hook.Call) exit.Status {
	if len(call.Args) == 0 {
		call.Args = []string{shim.PreReceive.Event()}
	}
	return hook.Handlers{shim.PreReceive: preReceive, shim.ServerTransaction: hook.Transaction}.Run(ctx, "guard-receive", call)
}
