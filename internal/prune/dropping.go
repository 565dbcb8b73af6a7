package prune

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"guard.example/guard/internal/explain"
	"guard.example/guard/proof"
)

// Apply archives and deletes what the plan lists. A branch that has lost its proof since is archived too.
// With an error, the result still says what was done.
func (p *Dropper) Apply(ctx context.Context, plan Result) (Result, error) {
	restsOn := func(a *answer) bool {
		onTrackingRef := func(v proof.Verdict) bool { return a.copies[v.Witness.Name].ID != "" }
		return len(a.pullsOf(plan.Deleted)) > 0 || slices.ContainsFunc(plan.Deleted, onTrackingRef)
	}
	d := &dropping{deletion: &deletion{Pruner: &p.Pruner, restsOn: restsOn}, going: p.going, unproven: map[proof.RefName]bool{}}
	for name := range plan.Archived {
		d.unproven[name] = true
	}
	d.result.Archived = map[proof.RefName]proof.RefName{}
	d.retries = d.archiveInstead
	done, err := d.run(ctx, plan, d.proveAgain)
	for _, skips := range [...][]Skip{done.Skipped, done.Undecided} {
		for i, skip := range skips {
			skips[i].Archive = done.Archived[skip.Ref]
			if skip.Code == Unproven && err == nil {
				line := fmt.Sprintf("refused to delete %s: it has no proof, and %s", skip.Ref, skip.Reason)
				err = &explain.Refusal{Lines: []string{line}}
			}
		}
	}
	return done, err
}

// dropping is one run of Apply.
type dropping struct {
	*deletion
	going goingRefs
	// unproven holds the branches that need an archive.
	unproven map[proof.RefName]bool
}

// archiveInstead deals with a remote that does not see a proof, as a server that is no forge does not see a pull ref.
func (d *dropping) archiveInstead(v proof.Verdict) bool {
	if d.unproven[v.Update.Ref] || v.Pull == "" && v.Witness.Name.Kind() != proof.Tracking {
		return false
	}
	d.unproven[v.Update.Ref] = true
	return true
}

func (d *dropping) proveAgain(ctx context.Context, side proof.Side, refs []proof.Ref) (verdicts []proof.Verdict, _ error) {
	rules, err := d.rules(ctx, side)
	if err != nil {
		return nil, err
	}
	var proven, unproven []proof.Ref
	for _, ref := range refs {
		switch skip, stays := rules.stays(proof.Verdict{Update: proof.Update{Ref: ref.Name, Old: ref.ID}}); {
		case stays:
			d.result.Skipped = append(d.result.Skipped, skip)
		case d.unproven[ref.Name] && !slices.Contains(side.Withheld, proof.Retained):
			unproven = append(unproven, ref)
		default:
			proven = append(proven, ref)
		}
	}
	if _, err := d.fetch(ctx, side, proven); err != nil {
		return nil, err
	}
	decision, err := d.proveAny(ctx, side, proven, d.going)
	if err != nil {
		return nil, err
	}
	for _, v := range decision.Verdicts {
		switch {
		case v.Allowed():
			verdicts = append(verdicts, v)
		case canArchive(side, v):
			unproven = append(unproven, proof.Ref{Name: v.Update.Ref, ID: v.Update.Old})
		default:
			d.result.addUnproven(decision, v)
		}
	}
	archived, err := d.archive(ctx, side, unproven)
	verdicts = append(verdicts, archived...)
	slices.SortFunc(verdicts, func(a, b proof.Verdict) int { return cmp.Compare(a.Update.Ref, b.Update.Ref) })
	return verdicts, err
}
