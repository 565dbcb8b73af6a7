package audit

import (
	"context"
	"fmt"
	"os"
	"time"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/state"
)

// PendingDir has a file for each run of git whose allowed changes have no outcome yet.
const PendingDir = "pending"

// pendingFor is how long a git is given whose process cannot be seen, as on another node.
const pendingFor = 10 * time.Minute

// Pending is a run of git that has been allowed some changes.
type Pending struct {
	Host, Caller string
	Changes      int
}

func pendingFile(name string) string { return PendingDir + "/" + name }

// Expect notes that an operation is about to make changes.
func Expect(dir state.Dir, operation string, p Pending) error {
	return dir.Write(pendingFile(operationName(operation)), fmt.Appendf(nil, "%q %q %d\n", p.Host, p.Caller, p.Changes))
}

func readPending(dir state.Dir, name string) (p Pending, exists bool) {
	content, err := os.ReadFile(dir.Path(pendingFile(name)))
	_, _ = fmt.Sscanf(string(content), "%q %q %d", &p.Host, &p.Caller, &p.Changes) // A torn file names no host, and lapses.
	return p, err == nil
}

// Expects reports whether an operation has changes without an outcome.
func Expects(dir state.Dir, operation string) bool {
	_, exists := readPending(dir, operationName(operation))
	return exists
}

// AnyPending reports whether any operation has.
func AnyPending(dir state.Dir) bool {
	entries, _ := os.ReadDir(dir.Path(PendingDir)) // It is missing until the first change.
	return len(entries) > 0
}

// Confirm stores that changes of an operation were applied. If git makes them in several transactions, the operation
// stays pending until [Settle] finds that it has ended.
func Confirm(ctx context.Context, dir state.Dir, operation string, changes []Change) error {
	name := operationName(operation)
	if err := Conclude(ctx, dir, true, changes...); err != nil {
		return err
	}
	if p, exists := readPending(dir, name); exists && p.Changes == len(changes) {
		return os.Remove(dir.Path(pendingFile(name)))
	}
	return nil
}

// underWay reports whether a pending operation may still move a ref.
func underWay(dir state.Dir, name string) bool {
	p, exists := readPending(dir, name)
	if host, _ := os.Hostname(); exists && p.Host == host {
		return git.Caller{ID: p.Caller}.Running()
	}
	return exists && dir.Fresh(pendingFile(name), pendingFor)
}

// Settle stores which changes of the operations that have ended were not applied, while the refs still show it.
// What it fails to store is only unknown.
func Settle(ctx context.Context, dir state.Dir, open Opener) {
	entries, _ := os.ReadDir(dir.Path(PendingDir))
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil || underWay(dir, entry.Name()) {
			continue
		}
		log, _ := Read(ctx, dir, Query{Since: info.ModTime().Add(-time.Minute), operation: entry.Name()}, open)
		var failed []Change
		for _, r := range log.Records {
			if r.Applied != nil && !*r.Applied {
				failed = append(failed, r.Change)
			}
		}
		_ = Conclude(ctx, dir, false, failed...)
		_ = os.Remove(dir.Path(pendingFile(entry.Name())))
	}
}
