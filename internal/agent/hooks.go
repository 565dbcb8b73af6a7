package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"guard.example/guard/internal/agent/wiring"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/shim"
	"guard.example/guard/internal/state"
	"guard.example/guard/internal/text"
)

// hooksDir has a file for each work tree. One that is forgotten is made anew by the next call.
const hooksDir, hooksMemory = "hooks", 30 * 24 * time.Hour

// seenHooks is which of guard's hooks git ran in a work tree, for as long as the files have that fingerprint.
type seenHooks struct {
	Running     []string `json:"running"`
	Files       []string `json:"files"`
	Fingerprint string   `json:"fingerprint"`
}

// stoppedHooks tells of the clone's hooks that ran at the last call, and no longer do.
func (h hook) stoppedHooks(ctx context.Context) []string {
	at, inClone := git.Locate(h.dir())
	if !inClone {
		return nil
	}
	name := hooksDir + "/" + state.Name(at.Top)
	var last seenHooks
	stored, _ := os.ReadFile(h.state.Path(name))
	_ = json.Unmarshal(stored, &last) // It may be new, or torn.
	now := seenHooks{Fingerprint: git.Fingerprint(last.Files...)}
	if now.Fingerprint != "" && now.Fingerprint == last.Fingerprint {
		return nil
	}
	repo, err := git.Open(ctx, h.git.In(at.Top))
	if err != nil {
		return nil // The snapshot has failed too, and says so.
	}
	for _, hook := range shim.Clone.Hooks() {
		now.Files = append(now.Files, wiring.Files(repo, hook)...)
		if wiring.Runs(repo, hook, nil) {
			now.Running = append(now.Running, hook.Event())
		}
	}
	slices.Sort(now.Files)
	now.Files = slices.Compact(now.Files)
	stopped := slices.DeleteFunc(last.Running, func(event string) bool { return slices.Contains(now.Running, event) })
	if len(stopped) > 0 && !h.canTell() {
		return nil
	}
	h.state.RemoveOlder(hooksDir, hooksMemory)
	encoded, _ := json.Marshal(now) // It holds only strings.
	// A message that could not be noted would come at every call.
	if h.state.Write(name, encoded) != nil || len(stopped) == 0 {
		return nil
	}
	return []string{
		fmt.Sprintf("guard's hooks have stopped answering in %s (%s), so branches can be lost there.",
			text.Escape(at.Top), strings.Join(stopped, ", ")),
		"If that was not meant, this names the cause and its repair:",
		"  guard verify",
	}
}
