package agent

import (
	"context"
	"encoding/json"
	"slices"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/state"
)

// This file remembers what a tool could reach until it has run, since what it has removed can no longer be found.
// Nothing that is kept depends on it: without it, a loss in another clone is only noticed later.

// callsFile holds the last calls that have not ended. A harness does not always say when one does.
const callsFile, maxOpenCalls, maxCallPaths = "calls", 32, 200

type openCall struct {
	Key   string `json:"key"`
	Reach reach  `json:"reach"`
}

func (h hook) isThis() func(openCall) bool {
	key := h.callKey()
	return func(c openCall) bool { return c.Key == key }
}

// callKey goes by the tool's arguments too, since Gemini's calls have no id.
func (h hook) callKey() string {
	return state.Name(h.Session, h.CallID, h.Tool, string(h.Args.Command), h.Args.File)
}

func (h hook) openCall(ctx context.Context, r reach) {
	r.Paths = r.Paths[max(len(r.Paths)-maxCallPaths, 0):] // The shortest cover most.
	first := func(paths []string) []string { return paths[:min(len(paths), maxCallPaths)] }
	r.Subtrees = first(r.Subtrees)
	r.RemovedWithoutLoss = first(r.RemovedWithoutLoss)
	r.CheckedOut = first(r.CheckedOut)
	r.Named = r.Named[:min(len(r.Named), maxCallPaths)]
	if len(r.Moved) > maxCallPaths {
		r.Moved = nil
	}
	h.editCalls(ctx, func(calls []openCall) []openCall {
		calls = append(slices.DeleteFunc(calls, h.isThis()), openCall{h.callKey(), r})
		return calls[max(len(calls)-maxOpenCalls, 0):]
	})
}

// closeCall adds what the tool could reach before it ran to what it can now.
func (h hook) closeCall(ctx context.Context, now reach) reach {
	h.editCalls(ctx, func(calls []openCall) []openCall {
		if i := slices.IndexFunc(calls, h.isThis()); i >= 0 {
			then := calls[i].Reach
			then.add(slices.Concat(now.Others, now.Named, []git.Location{now.Own})...)
			then.Paths = append(then.Paths, now.Paths...)
			then.Subtrees = append(then.Subtrees, now.Subtrees...)
			now = then
		}
		return slices.DeleteFunc(calls, h.isThis())
	})
	return now
}

func (h hook) editCalls(ctx context.Context, edit func([]openCall) []openCall) {
	file, err := h.state.Lock(ctx, callsFile)
	if err != nil {
		return
	}
	defer file.Close()
	var calls []openCall
	_ = json.NewDecoder(file).Decode(&calls) // It may be new, or torn.
	if encoded, err := json.Marshal(edit(calls)); err == nil {
		_ = h.state.Write(callsFile, encoded)
	}
}
