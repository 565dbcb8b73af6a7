package hook

import (
	"context"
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
	dir, open := state.In(c.Git.CommonDirOfHook()), sync.OnceValues(func() (*git.Repo, error) { return git.Open(ctx, c.Git) })
	_ = c.confirm(ctx, dir) // The log then says that the outcome is unknown.
	audit.Settle(ctx, dir, open)
	// On reftable no ref can be written before now, so the old tips wait in the journal.
	if err := keep.FlushJournal(ctx, dir, open); err != nil {
		c.Say("the next change of a ref will finish keeping the old tip: " + err.Error())
	}
}

// confirm stores that the changes which this run of git was allowed have been made.
func (c Call) confirm(ctx context.Context, dir state.Dir) error {
	caller := c.Git.FindCaller(c.Parent)
	operation := c.operation(caller)
	if !audit.Expects(dir, string(operation)) {
		return nil
	}
	reported, err := input.Read(c.In, func(line string) (proof.Ref, bool, error) {
		_, new, name, err := input.Fields(line)
		ref := proof.Ref{Name: proof.RefName(name)}
		if target, isSymbolic := strings.CutPrefix(new, "ref:"); isSymbolic {
			ref.Target = proof.RefName(target) // It has lost its tip.
		} else {
			ref.ID, _ = proof.ParseID(new)
		}
		// git moves a tracking ref once the remote has reported success.
		return ref, operation.HasKept(dir, ref.Name) || caller.Command == "push" && ref.Name.Kind() == proof.Tracking, err
	})
	if err != nil {
		return err
	}
	names := make([]proof.RefName, len(reported))
	for i, ref := range reported {
		names[i] = ref.Name
	}
	// git's word is not enough. It also reports the updates that it has rejected from a batch, and it deletes the packed
	// copy of a ref in a transaction of its own, before the loose one.
	now, err := c.Git.ResolveInHook(ctx, names...)
	if err != nil {
		return err
	}
	var changes []audit.Change
	for _, ref := range reported {
		if ref.Target != "" || now[ref.Name].ID == ref.ID {
			changes = append(changes, audit.ChangeOf(string(operation), ref.Name, ref.ID))
		}
	}
	return audit.Confirm(ctx, dir, string(operation), changes)
}
