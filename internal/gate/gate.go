// Package gate is the one sequence under every hook and command: decide, keep, record, and word the outcome.
// It never overrules a verdict.
package gate

import (
	"context"
	"errors"
	"slices"

	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
	"guard.example/guard/proof/gitrepo"
)

// Gate is one operation in one repository.
type Gate struct {
	Repo      *git.Repo
	Surface   audit.Surface
	Operator  audit.Operator
	Operation Operation
	// Remote is set if the refs are a remote's, and Mirror if the push deletes there whatever the clone lacks.
	Remote git.Remote
	Mirror bool
	// Namespace is what stands before each ref's name on a server with namespaces.
	Namespace string
	// DryRun says that the change will not be made, so that nothing is kept or recorded.
	DryRun bool
}

// Decision is the verdicts on one operation.
type Decision struct {
	Side     proof.Side
	Verdicts []proof.Verdict
	// Cause is why some verdicts are undecided, or why an object is missing.
	Cause error
}

// Allowed reports whether the whole operation may go on.
func (d Decision) Allowed() bool { return len(d.refused()) == 0 }

func (d Decision) refused() []proof.Verdict {
	return slices.DeleteFunc(slices.Clone(d.Verdicts), proof.Verdict.Allowed)
}

// destructive returns the verdicts that are worth a record.
func (d Decision) destructive() []proof.Verdict {
	return slices.DeleteFunc(slices.Clone(d.Verdicts), func(v proof.Verdict) bool { return v.Proof == proof.Free })
}

// Ordinary reports, with one run of git at most, whether the updates need no gate.
func Ordinary(ctx context.Context, g git.Git, place proof.Place, updates []proof.Update) bool {
	history := gitrepo.Open(g.Dir, g.Env)
	defer history.Close()
	return proof.Ordinary(ctx, history, place, updates)
}

// Decide judges the updates of one operation, under the repository's settings.
func (g Gate) Decide(ctx context.Context, side proof.Side, updates []proof.Update) Decision {
	side, err := g.configure(side)
	if err == nil {
		updates, err = g.withOtherSpellings(ctx, side, updates)
	}
	if err != nil {
		return Undecided(side, updates, err)
	}
	history := gitrepo.Open(g.Repo.Dir, g.Repo.Env)
	defer history.Close()
	verdicts, err := proof.Judge(ctx, history, side, updates)
	return Decision{Side: side, Verdicts: verdicts, Cause: err}
}

// Check judges the deletion of each ref on its own, under the repository's settings. It writes nothing.
func (g Gate) Check(ctx context.Context, side proof.Side, refs []proof.Ref) (Decision, error) {
	side, err := g.configure(side)
	if err != nil {
		return Decision{}, err
	}
	history := gitrepo.Open(g.Repo.Dir, g.Repo.Env)
	defer history.Close()
	verdicts, err := proof.Check(ctx, history, side, refs)
	return Decision{Side: side, Verdicts: verdicts, Cause: err}, nil
}

// unreadable is a failure that came before any proof, and that keeping the work would not get round.
type unreadable struct{ error }

func (u unreadable) Unwrap() error { return u.error }

// Undecided returns the refusal of updates that could not be judged at all.
func Undecided(side proof.Side, updates []proof.Update, cause error) Decision {
	d := Decision{Side: side, Cause: unreadable{cause}}
	for _, u := range updates {
		v := proof.Verdict{Update: u, Reason: proof.Undecided}
		if u.Old == "" && u.Ref.Kind() != proof.Reserved {
			v = proof.Verdict{Update: u, Proof: proof.Free}
		}
		d.Verdicts = append(d.Verdicts, v)
	}
	return d
}

// Contradicted returns the refusal of an update that is not what its sender says it is.
func Contradicted(u proof.Update, problem string) Decision {
	return Decision{Verdicts: []proof.Verdict{{Update: u, Reason: proof.Undecided}}, Cause: unreadable{errors.New(problem)}}
}

// Pass acts on a decision. It records a refusal and returns it as a *Refusal. Otherwise it keeps the old tips and
// records that, and the change may go on only if both worked.
func (g Gate) Pass(ctx context.Context, d Decision) error {
	verdicts := d.destructive()
	if !d.Allowed() {
		if !g.DryRun {
			_ = g.recordRefusal(ctx, d, verdicts) // The change is refused whether or not that can be recorded.
		}
		return g.Refusal(ctx, d)
	}
	if g.DryRun || len(verdicts) == 0 {
		return nil
	}
	if err := g.keepAndRecord(ctx, d.Side.Place, verdicts); err != nil {
		failed := Undecided(d.Side, nil, err)
		for _, v := range verdicts {
			failed.Verdicts = append(failed.Verdicts, proof.Verdict{Update: v.Update, Reason: proof.Undecided})
		}
		return g.Pass(ctx, failed)
	}
	return nil
}
