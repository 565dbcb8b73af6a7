package gate

import (
	"context"
	"slices"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/input"
	"guard.example/guard/internal/keep"
	"guard.example/guard/internal/reftx"
	"guard.example/guard/internal/state"
	"guard.example/guard/proof"
)

// Transaction is the reference-transaction hook, at either end. Its arguments are the state, and then any lines that
// the shim has read.
func (c Call) Transaction(ctx context.Context) error {
	switch {
	case len(c.Args) == 0:
		return &input.Error{Problem: "reference-transaction was called without a state"}
	case c.Args[0] == reftx.Prepared:
		return c.prepared(ctx)
	case c.Args[0] == reftx.Committed:
		repo, err := git.Open(ctx, c.Git)
		if err == nil {
			err = keep.Play(ctx, repo)
		}
		if err != nil {
			c.Say("the next change of a ref will finish keeping the old tip: " + err.Error())
		}
	}
	return nil
}

func (c Call) prepared(ctx context.Context) error {
	lines, err := reftx.Read(c.Args[1:], c.In)
	if err != nil || !slices.ContainsFunc(lines, reftx.Line.MayDrop) {
		return err
	}
	caller := c.Git.FindCaller(c.Parent)
	if c.keptByPreReceive(caller, lines) {
		return nil
	}
	g, err := c.Open(ctx, caller)
	if err != nil {
		return err
	}
	tx, err := reftx.Resolve(ctx, g.Repo, caller, lines)
	if err == nil {
		err = c.AnswerProbe(tx.Updates)
	}
	place := proof.Clone
	if c.onServer() || tx.Renaming || isMirror(g.Repo) {
		place = proof.KeepOnly
	}
	if err == nil && !Ordinary(ctx, c.Git, place, tx.Updates) {
		err = g.passOwn(ctx, place, tx.Updates)
	}
	if err != nil && tx.TooLate {
		c.Say("the branch that this rename overwrites may not be kept: " + err.Error())
		return nil
	}
	return err
}

func (g Gate) passOwn(ctx context.Context, place proof.Place, updates []proof.Update) error {
	side, err := g.OwnSide(ctx, place)
	if err != nil {
		return g.Pass(ctx, Undecided(side, updates, err))
	}
	return g.Pass(ctx, g.Decide(ctx, side, updates))
}

// keptByPreReceive spares a push the work of keeping each ref again. receive-pack runs in the git directory, and
// changes a ref only if it is still at the value that pre-receive saw.
func (c Call) keptByPreReceive(caller git.Caller, lines []reftx.Line) bool {
	operation := OperationOf(c.Git.Env, caller)
	return c.onServer() && caller.Command == "receive-pack" && !slices.ContainsFunc(lines, func(line reftx.Line) bool {
		return line.MayDrop() && !operation.HasKept(state.In(c.Git.Dir), line.Ref)
	})
}

// isMirror reports whether the repository is a bare clone that only follows its remote. No flag can make it one.
func isMirror(repo *git.Repo) bool {
	config := repo.Config.In(git.LocalScope)
	return config.Bool("core.bare") && slices.ContainsFunc(config.Remotes(), func(name string) bool {
		refspecs := config.Values("remote." + name + ".fetch")
		return slices.Contains(refspecs, "+refs/*:refs/*") || len(refspecs) > 0 && config.Bool("remote."+name+".mirror")
	})
}
