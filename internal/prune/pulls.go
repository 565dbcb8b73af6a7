package prune

import (
	"cmp"
	"context"
	"slices"

	"guard.example/guard/internal/gate"
	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// checkWithPulls is check. Where pull refs may be asked for, it looks again at the branches that are not settled.
func (p *Pruner) checkWithPulls(
	ctx context.Context, side proof.Side, refs []proof.Ref, settled func(proof.Verdict) bool,
) (gate.Decision, error) {
	d, err := p.check(ctx, side, refs)
	open := d
	open.Verdicts = slices.DeleteFunc(slices.Clone(d.Verdicts), settled)
	if err != nil || !p.Fetch || len(open.Verdicts) == 0 {
		return d, err
	}
	side.Pulls = p.fetchPulls(ctx, open)
	if len(side.Pulls) == 0 {
		return d, context.Cause(ctx)
	}
	again, err := p.check(ctx, side, oldTips(open.Verdicts))
	if err != nil {
		return d, err
	}
	d.Cause = cmp.Or(again.Cause, d.Cause)
	for i, v := range d.Verdicts {
		if !settled(v) {
			d.Verdicts[i], again.Verdicts = again.Verdicts[0], again.Verdicts[1:]
		}
	}
	return d, nil
}

// fetchPulls returns the pull refs that may bear on a decision. On a remote only its own count, as for its hooks.
func (p *Pruner) fetchPulls(ctx context.Context, d gate.Decision) (pulls []proof.Ref) {
	for _, a := range p.answers {
		a.pulls = nil
		if a.givenUp || p.onRemote() && a != p.listing || !slices.ContainsFunc(a.listed, isPull) {
			continue
		}
		p.Progress.Connecting("Looking for pull requests on " + a.remote.String())
		var err error
		if a.pulls, err = p.Gate.FetchPulls(ctx, a.remote, a.listed, d); err != nil {
			p.giveUp(a, err)
		}
		pulls = append(pulls, a.pulls...)
	}
	return pulls
}

func isPull(ref proof.Ref) bool { return git.IsPullHead(ref.Name) }

// pullsOf returns those of the remote's pull refs that verdicts may rest on.
func (a *answer) pullsOf(verdicts []proof.Verdict) []proof.Ref {
	used := map[proof.RefName]bool{}
	for _, v := range verdicts {
		used[v.Pull] = true
	}
	return slices.DeleteFunc(slices.Clone(a.pulls), func(pull proof.Ref) bool { return !used[pull.Name] })
}

// notePulls lets the clone's own hook count the pull refs that verdicts rest on.
func (p *Pruner) notePulls(verdicts []proof.Verdict) (forget func(), _ error) {
	var pulls []proof.Ref
	for _, a := range p.answers {
		pulls = append(pulls, a.pullsOf(verdicts)...)
	}
	return p.Gate.NotePulls(pulls)
}
