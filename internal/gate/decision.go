package gate

import (
	"context"
	"errors"
	"slices"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// Decision is the verdicts on one operation. It has none if all the updates were ordinary.
type Decision struct {
	Side     proof.Side
	Verdicts []proof.Verdict
	// Cause is why some verdicts are undecided, or why an object is missing.
	Cause error
	// OutsideProofs says that the cause lies outside the proofs, so that archiving the work would not get round it.
	OutsideProofs bool
	// Spared lists the changes that are only kept for want of a proof.
	Spared []Spared
	// Summaries is set if the commits at stake were fetched only to be judged, and are gone again.
	Summaries map[proof.ID]git.Summary

	// oldCommits holds the old tips that are known to be commits of the repository itself.
	oldCommits map[proof.ID]bool
}

// Allowed reports whether the whole operation may go on.
func (d Decision) Allowed() bool { return len(d.Refused()) == 0 }

// Refused returns the verdicts that have no proof.
func (d Decision) Refused() []proof.Verdict {
	return slices.DeleteFunc(slices.Clone(d.Verdicts), proof.Verdict.Allowed)
}

// Destructive returns the verdicts that are worth a record.
func (d Decision) Destructive() []proof.Verdict {
	return slices.DeleteFunc(slices.Clone(d.Verdicts), func(v proof.Verdict) bool { return v.Proof == proof.Free })
}

// Summaries describes the commits that a refusal names. Without them, the ids still say what is at stake.
func (g Gate) Summaries(ctx context.Context, d Decision) map[proof.ID]git.Summary {
	if d.Summaries != nil {
		return d.Summaries
	}
	var ids []proof.ID
	for _, v := range d.Refused() {
		ids = append(ids, v.Newest...)
	}
	summaries, _ := g.Repo.Summaries(ctx, ids)
	return summaries
}

// Updates returns what the verdicts are about.
func Updates(verdicts []proof.Verdict) []proof.Update {
	updates := make([]proof.Update, len(verdicts))
	for i, v := range verdicts {
		updates[i] = v.Update
	}
	return updates
}

// Refusal is a decision that is not allowed, and the gate that made it.
type Refusal struct {
	Gate     Gate
	Decision Decision
}

func (*Refusal) Error() string { return "refused the change" }

// Mismatch is an update that is not what its sender says it is.
type Mismatch struct {
	Update  proof.Update
	Problem string
}

func (m *Mismatch) Error() string { return m.Problem }

// unjudged returns the refusal of updates that could not be judged or kept. A creation drops nothing and stays free.
// A mismatch is refused alone, even if it looks like a creation.
func unjudged(updates []proof.Update, cause error) Decision {
	mismatch, isMismatch := errors.AsType[*Mismatch](cause)
	if isMismatch {
		updates = []proof.Update{mismatch.Update}
	}
	d := Decision{Cause: cause, OutsideProofs: true}
	for _, u := range updates {
		v := proof.Verdict{Update: u, Reason: proof.Undecided}
		if u.Old == "" && u.Ref.Kind() != proof.Reserved && !isMismatch {
			v = proof.Verdict{Update: u, Proof: proof.Free}
		}
		d.Verdicts = append(d.Verdicts, v)
	}
	return d
}
