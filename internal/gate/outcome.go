package gate

import (
	"cmp"
	"context"
	"strings"

	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/keep"
	"guard.example/guard/proof"
)

// change names an update by the ref whose move will show that it was applied. For a remote's that is the tracking ref.
func (g Gate) change(u proof.Update) audit.Change {
	name := g.fullName(u)
	if g.Remote.Name != "" {
		name = cmp.Or(g.Repo.Config.TrackingRef(g.Remote.Name, u.Ref), name)
	}
	return audit.ChangeOf(string(g.Operation), name, u.New)
}

// expectOutcomes has reference-transaction tell guard when git has made a hook's changes. A command knows that by itself.
// If this fails, the log says that their outcome is unknown.
func (g Gate) expectOutcomes(ctx context.Context, changes int) {
	audit.Settle(ctx, g.state(), func() (*git.Repo, error) { return g.Repo, nil })
	host, caller, isGit := strings.Cut(string(g.Operation), " ")
	if isGit && audit.Expect(g.state(), string(g.Operation), audit.Pending{Host: host, Caller: caller, Changes: changes}) == nil {
		_ = keep.CallAfterCommit(ctx, g.state())
	}
}

// RecordApplied records that a command has made the changes that it was allowed.
func (g Gate) RecordApplied(ctx context.Context, updates ...proof.Update) error {
	changes := make([]audit.Change, len(updates))
	for i, u := range updates {
		changes[i] = g.change(u)
	}
	return audit.Conclude(ctx, g.state(), true, changes...)
}

// RecordFailure records that a change which had been allowed did not happen.
func (g Gate) RecordFailure(ctx context.Context, u proof.Update, why string) error {
	record := g.newRecord(u)
	record.Reason = why
	notLogged := audit.Append(ctx, g.state(), record)
	notConcluded := audit.Conclude(ctx, g.state(), false, g.change(u))
	return cmp.Or(notLogged, notConcluded)
}

// RecordNoAnswer records that a push failed without the remote's word on a change, which it may have made all the same.
func (g Gate) RecordNoAnswer(ctx context.Context, u proof.Update, why string) error {
	record := g.newRecord(u)
	record.Reason, record.Change = why, g.change(u)
	return audit.Append(ctx, g.state(), record)
}
