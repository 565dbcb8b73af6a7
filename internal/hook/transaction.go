package hook

import (
	"context"
	"slices"

	"guard.example/guard/internal/ask"
	"guard.example/guard/internal/explain"
	"guard.example/guard/internal/gate"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/input"
	"guard.example/guard/internal/reftx"
	"guard.example/guard/internal/state"
	"guard.example/guard/proof"
)

// Transaction is the reference-transaction hook, at either end. Its arguments are the state, and then any lines that
// the shim has read.
func Transaction(ctx context.Context, c Call) error {
	switch {
	case len(c.Args) == 0:
		return &input.Error{Problem: "reference-transaction was called without a state"}
	case c.Args[0] == reftx.Prepared:
		return c.prepared(ctx)
	case c.Args[0] == reftx.Committed:
		c.committed(ctx)
	}
	return nil
}

// prepared runs while git holds its locks, before any ref has changed. An error vetoes the transaction.
func (c Call) prepared(ctx context.Context) error {
	lines, err := reftx.Read(c.Args[1:], c.In)
	if err != nil || !slices.ContainsFunc(lines, reftx.Line.MayDrop) {
		return err
	}
	caller := c.Git.FindCaller(c.Parent)
	if c.keptByPreReceive(caller, lines) || len(lines) == 1 && lines[0].Deletes() && gate.StillProven(c.Git, caller, lines[0].Ref) {
		return nil
	}
	g, err := c.Open(ctx, caller, nil)
	if err != nil {
		return err
	}
	defer g.Close()
	tx, err := reftx.Resolve(ctx, g.Repo, caller, lines)
	if err == nil && caller.Command == receivePack {
		if isTicket, err := ask.NoteTicket(g.Repo, tx.Updates); isTicket {
			return err
		}
	}
	if err == nil {
		err = c.AnswerProbe(tx.Updates)
	}
	if err == nil {
		err = c.judge(ctx, g, caller, tx)
	}
	if err != nil && tx.TooLate {
		c.Say("the branch that this rename overwrites may not be kept: " + explain.Error(ctx, err).Error())
		return nil
	}
	return err
}

// judge picks the rules for a transaction, and puts it through the gate.
func (c Call) judge(ctx context.Context, g gate.Gate, caller git.Caller, tx reftx.Transaction) (err error) {
	request := gate.Request{Place: proof.KeepOnly, Updates: tx.Updates}
	if !c.onServer() && !tx.Renaming {
		if caller, err = g.Repo.Autocorrected(ctx, caller); err != nil {
			return err
		}
		request.Place, g.Unproven = proof.Clone, c.fallback(g.Repo, caller)
	}
	d, err := g.Run(ctx, request)
	if err == nil {
		g.NoteWitnesses(caller, d)
		c.Say(explain.Spared(d, g.Unproven))
	}
	return err
}

// fallback tells the commands that a veto would leave half done.
func (c Call) fallback(repo *git.Repo, caller git.Caller) gate.Fallback {
	switch caller.Command {
	case "fetch", "remote": // git remote prune is a pruning fetch without the fetch.
		if repo.HasWorkTrees() {
			return gate.Archive
		}
		return gate.Keep
	case "am": // Its --abort resets the files, and then deletes a branch that was unborn.
		return gate.Keep
	case "fast-import", "update-ref":
		for outer := range c.Git.Callers(c.Parent) {
			switch outer.Command {
			case "filter-repo":
				return gate.KeepBriefly
			case "filter-branch":
				return gate.Keep
			}
		}
	}
	if caller.Command == "fast-import" {
		return gate.Keep
	}
	return gate.Refuse
}

// keptByPreReceive spares a push the work of keeping each ref again. receive-pack runs in the git directory, and
// changes a ref only if it is still at the value that pre-receive saw.
func (c Call) keptByPreReceive(caller git.Caller, lines []reftx.Line) bool {
	operation := c.operation(caller)
	return c.onServer() && caller.Command == receivePack && !slices.ContainsFunc(lines, func(line reftx.Line) bool {
		return line.MayDrop() && !operation.HasKept(state.In(c.Git.Dir), line.Ref)
	})
}
