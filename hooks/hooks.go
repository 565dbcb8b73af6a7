// Package hooks turns the input of a clone's hooks into updates for the gate. It decides nothing.
//
// It is part of the guard command, and no promise to importers.
package hooks

import (
	"context"

	"guard.example/guard/internal/exit"
	"guard.example/guard/internal/hook"
	"guard.example/guard/internal/shim"
)

// Run runs the hook that the call's first argument names.
func Run(ctx context.Context, call hook.Call) exit.Status {
	return hook.Handlers{shim.PrePush: prePush, shim.CloneTransaction: hook.Transaction}.Run(ctx, "guard", call)
}
