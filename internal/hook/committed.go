package hook

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/input"
	"guard.example/guard/internal/keep"
	"guard.example/guard/internal/state"
	"guard.example/guard/proof"
)

// committed runs after refs have changed, if the journal is not empty. It usually starts no git: older git runs it for
// each ref of a large push.
func (c Call) committed(ctx context.Context) {
	commonDir := c.Git.CommonDirOfHook()
	dir, open := state.In(commonDir), sync.OnceValues(func() (*git.Repo, error) { return git.Open(ctx, c.Git) })
	_ = c.confirm(ctx, commonDir) // The log then says that the outcome is unknown.
	audit.Settle(ctx, dir, open)
	// On reftable no ref can be written before now, so the old tips wait in the journal.
	if err := keep.FlushJournal(ctx, dir, open); err != nil {
		c.Say("the next change of a ref will finish keeping the old tip: " + err.Error())
	}
}

// confirm stores that the changes which this run of git was allowed have been made.
func (c Call) confirm(ctx context.Context, commonDir string) error {
	dir, caller := state.In(commonDir), c.Git.FindCaller(c.Parent)
	operation := c.operation(caller)
	if !audit.Expects(dir, string(operation)) {
		return nil
	}
	changes, err := input.Read(c.In, func(line string) (audit.Change, bool, error) {
		old, new, name, err := input.Fields(line)
		ref := proof.RefName(name)
		to, _ := proof.ParseID(new) // A ref that becomes symbolic loses its tip.
		// git moves a tracking ref once the remote has reported success.
		logged := operation.HasKept(dir, ref) || caller.Command == "push" && ref.Kind() == proof.Tracking
		// The packed copy of a ref goes in a transaction of its own, before the loose one.
		if logged && strings.Trim(old+new, "0") == "" {
			loose, missing := os.Lstat(filepath.Join(commonDir, name))
			logged = missing != nil || loose.IsDir()
		}
		return audit.ChangeOf(string(operation), ref, to), logged, err
	})
	if err != nil {
		return err
	}
	return audit.Confirm(ctx, dir, string(operation), changes)
}
