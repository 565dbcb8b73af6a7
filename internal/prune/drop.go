package prune

import (
	"cmp"
	"context"
	"slices"
	"time"

	"guard.example/guard/internal/gate"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/keep"
	"guard.example/guard/proof"
)

// Dropper deletes the branches that have any proof, and gives the others one by archiving them first.
type Dropper struct {
	Pruner
	// Before, unless zero, leaves the branches whose tips were committed since.
	Before time.Time

	going goingRefs
}

// goingRefs holds every branch that is to be dropped. None of them vouches for another.
type goingRefs map[proof.RefName]proof.Ref

// NewDropper returns a Dropper of the branches that p matches. It always may ask the remotes.
func NewDropper(p Pruner) *Dropper {
	p.Kind = proof.Branch
	p.Fetch = true
	p.unreachable = []Unreachable{}
	return &Dropper{Pruner: p}
}

// Plan lists what Apply would archive and delete.
func (p *Dropper) Plan(ctx context.Context) (plan Result, _ error) {
	if p.onRemote() {
		if err := p.ask(ctx); err != nil {
			return plan, err
		}
	}
	side, err := p.side(ctx)
	if err != nil {
		return plan, err
	}
	refs, fetchErr, err := p.choose(ctx, side, &plan)
	plan.Unreachable = p.unreachable
	if err != nil || len(refs) == 0 {
		return plan, err
	}
	p.going = git.ByName(refs)
	side, d, err := p.decide(ctx, side, refs)
	if err != nil {
		return plan, err
	}
	rules, err := p.rules(ctx, side)
	if err != nil {
		return plan, err
	}
	d.Cause = cmp.Or(d.Cause, fetchErr)
	plan.Unreachable = p.unreachable
	plan.Archived = map[proof.RefName]proof.RefName{}
	names := keep.NamesOf(side.Refs)
	for _, v := range d.Verdicts {
		switch skip, stays := rules.stays(v); {
		case stays:
			plan.Skipped = append(plan.Skipped, skip)
		case v.Allowed():
			plan.Deleted = append(plan.Deleted, v)
		case canArchive(side, v):
			archive := proof.Ref{Name: names.Claim(proof.Archive, v.Update.Ref.Short()), ID: v.Update.Old}
			plan.Archived[v.Update.Ref] = archive.Name
			plan.Deleted = append(plan.Deleted, proof.Verdict{Update: v.Update, Proof: proof.Retained, Witness: archive})
		default:
			plan.addUnproven(d, v)
		}
	}
	if len(plan.Archived) > 0 {
		plan.Notes = append(plan.Notes, ShallowNotes(ctx, p.Gate.Repo)...)
	}
	return plan, nil
}

// choose returns the branches that the user means, less those that stay by their name or use.
func (p *Dropper) choose(ctx context.Context, side proof.Side, plan *Result) (chosen []proof.Ref, fetchErr, err error) {
	if p.Patterns, err = p.quoteNames(side); err != nil {
		return nil, nil, PatternError{err}
	}
	refs := p.matching(side)
	p.noteUnmatched(plan, refs)
	if fetchErr, err = p.fetch(ctx, side, refs); err != nil {
		return nil, nil, err
	}
	rules, err := p.rules(ctx, side)
	if err != nil {
		return nil, nil, err
	}
	var tips map[proof.ID]git.Tip
	if !p.Before.IsZero() {
		if tips, err = p.Gate.Repo.Tips(ctx, git.IDs(refs)); err != nil {
			return nil, nil, err
		}
	}
	for _, ref := range refs {
		switch skip, stays := rules.stays(proof.Verdict{Update: proof.Update{Ref: ref.Name, Old: ref.ID}}); {
		case tips[ref.ID].Date.After(p.Before), skip.Code == DefaultBranch && !p.isNamed(ref.Name):
		case stays:
			plan.Skipped = append(plan.Skipped, skip)
		default:
			chosen = append(chosen, ref)
		}
	}
	return chosen, fetchErr, nil
}

// decide asks a clone's remotes, unless the clone's own refs prove every deletion.
func (p *Dropper) decide(ctx context.Context, side proof.Side, refs []proof.Ref) (proof.Side, gate.Decision, error) {
	if len(side.Remotes) > 0 {
		alone := *p
		alone.Gate = offline(p.Gate)
		d, err := alone.proveAny(ctx, side, refs, p.going)
		if err != nil || d.Allowed() {
			return side, d, err
		}
		if err = p.ask(ctx); err == nil {
			side, err = p.side(ctx)
		}
		if err != nil {
			return side, d, err
		}
	}
	d, err := p.proveAny(ctx, side, refs, p.going)
	return side, d, err
}

// proveAny looks for any proof of the deletions, by the refs that stay and that are known to exist.
func (p *Pruner) proveAny(ctx context.Context, side proof.Side, refs []proof.Ref, going goingRefs) (gate.Decision, error) {
	for {
		d, err := p.checkWithPulls(ctx, p.witnesses(side, going), refs, proof.Verdict.Allowed)
		if err != nil || p.confirm(ctx, d.Verdicts) {
			return d, err
		}
	}
}

// witnesses returns the side without the refs that must not vouch.
func (p *Pruner) witnesses(side proof.Side, going goingRefs) proof.Side {
	side.Refs = slices.DeleteFunc(slices.Clone(side.Refs), func(ref proof.Ref) bool { return going[ref.Name].Name != "" })
	return p.withoutUnconfirmed(side)
}

// canArchive reports whether an archive would give a proof. It does for a branch that is only too hard to decide.
func canArchive(side proof.Side, v proof.Verdict) bool {
	return v.Reason != proof.MissingObject && !slices.Contains(side.Withheld, proof.Retained)
}

// addUnproven lists a branch for which there is no proof, with or without an archive.
func (r *Result) addUnproven(d gate.Decision, v proof.Verdict) {
	d.Verdicts = []proof.Verdict{v}
	if undecided := Undecided(d); len(undecided) > 0 {
		r.Undecided = append(r.Undecided, undecided...)
	} else {
		r.skip(v.Update.Ref, Unproven)
	}
}
