// Package prune gets branches and archives out of the way. A [Pruner] deletes those that the default branch contains,
// and a [Dropper] any branch, after archiving it if need be. Each is proven again at the last moment, and goes only at
// the proven tip.
package prune

import (
	"cmp"
	"context"
	"slices"

	"guard.example/guard/internal/gate"
	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// Pruner prunes the gate's remote or, if it has none, its repository.
type Pruner struct {
	Gate gate.Gate
	// Patterns match short or full names. With none, every branch or archive is looked at.
	Patterns []string
	// Kind is what is pruned: branches or archives.
	Kind proof.Kind
	// Fetch has the remotes asked for merges and pull refs.
	Fetch    bool
	Progress Progress

	// answers holds what each remote that was asked has said. listing is the one among them that is being pruned, if any.
	answers []*answer
	listing *answer
	// unreachable lists those that have failed.
	unreachable []Unreachable
}

// Progress is how a user waits.
type Progress interface {
	// Proving is called before slow work that cannot prompt. It returns what to call afterwards.
	Proving(refs int) (done func())
	// Connecting is called before git connects to a remote, when it may prompt.
	Connecting(label string)
	// Attended reports whether somebody may be answering such a prompt.
	Attended() bool
}

// Result is a plan, or what came of one.
type Result struct {
	Deleted []proof.Verdict
	// Archived maps a branch to the archive that is made for it.
	Archived map[proof.RefName]proof.RefName
	// Skipped lists the refs that would have gone, and are left alone.
	Skipped []Skip
	// Undecided lists the refs that may or may not have a proof.
	Undecided []Skip
	// Unreachable lists the remotes that were asked in vain. It is nil only if none was to be asked.
	Unreachable []Unreachable
	Notes       []Note
}

func (p *Pruner) onRemote() bool { return p.Gate.Remote != git.Remote{} }

// side reads the refs that are to be pruned, and the settings.
func (p *Pruner) side(ctx context.Context) (side proof.Side, err error) {
	if p.onRemote() {
		side, err = p.remoteSide(ctx)
	} else {
		side, err = p.Gate.OwnSide(ctx, p.Gate.OwnPlace())
		side.Refs = p.withFetched(side.Refs)
	}
	if err != nil {
		return side, err
	}
	return p.Gate.WithSettings(side)
}

// Plan lists what Apply would delete.
func (p *Pruner) Plan(ctx context.Context) (Result, error) {
	if p.Fetch {
		p.unreachable = []Unreachable{}
		if err := p.ask(ctx); err != nil {
			return Result{}, err
		}
	}
	side, err := p.side(ctx)
	if err != nil {
		return Result{}, err
	}
	refs := p.matching(side)
	plan, err := p.prove(ctx, side, refs)
	if err != nil {
		return Result{}, err
	}
	plan.Unreachable = p.unreachable
	p.noteUnmatched(&plan, refs)
	p.notePassedOver(&plan, side, refs)
	p.noteShallow(ctx, &plan, side, refs)
	return plan, nil
}

// Apply deletes what the plan lists. With an error, the result still says what was done.
func (p *Pruner) Apply(ctx context.Context, plan Result) (Result, error) {
	d := &deletion{Pruner: p, restsOn: func(a *answer) bool { return len(a.pullsOf(plan.Deleted)) > 0 }}
	return d.run(ctx, plan, func(ctx context.Context, side proof.Side, refs []proof.Ref) ([]proof.Verdict, error) {
		proven, err := p.prove(ctx, side, refs)
		if err != nil {
			return nil, err
		}
		d.result.addLeftAlone(proven)
		// prove passes over a ref that is not contained, and here that is news.
		for _, ref := range refs {
			if !proven.lists(ref.Name) {
				d.result.skip(ref.Name, NotContained)
			}
		}
		return proven.Deleted, nil
	})
}

// prove sorts out the contained refs into those that may go and those that stay.
func (p *Pruner) prove(ctx context.Context, side proof.Side, refs []proof.Ref) (result Result, err error) {
	rules, err := p.rules(ctx, side)
	if err != nil {
		return Result{}, err
	}
	fetchErr, err := p.fetch(ctx, side, refs)
	if err != nil {
		return Result{}, err
	}
	d, err := p.checkWithPulls(ctx, side, refs, func(v proof.Verdict) bool { return v.Proof.Contains() })
	if err != nil {
		return Result{}, err
	}
	d.Cause = cmp.Or(d.Cause, fetchErr)
	result.Undecided = Undecided(d)
	for _, v := range d.Verdicts {
		switch skip, stays := rules.stays(v); {
		case !v.Proof.Contains() || skip.Code == DefaultBranch:
		case stays:
			result.Skipped = append(result.Skipped, skip)
		default:
			result.Deleted = append(result.Deleted, v)
		}
	}
	if p.Kind == proof.Archive {
		err = p.skipAnnotated(ctx, side, &result)
	}
	return result, err
}

// skipAnnotated leaves an archive that is the last to name an annotated tag. That its commit is contained says
// nothing of its message.
func (p *Pruner) skipAnnotated(ctx context.Context, side proof.Side, result *Result) error {
	var tips []proof.ID
	for _, v := range result.Deleted {
		tips = append(tips, v.Update.Old)
	}
	types, err := p.Gate.Repo.Types(ctx, tips)
	if err != nil {
		return err
	}
	tagged := map[proof.ID]bool{}
	for _, ref := range side.Refs {
		tagged[ref.ID] = tagged[ref.ID] || ref.Name.Kind() == proof.Tag && ref.Target == ""
	}
	contained := result.Deleted
	result.Deleted = nil
	for i, v := range contained {
		if types[i] == proof.TagObject && !tagged[v.Update.Old] {
			result.skip(v.Update.Ref, Annotated)
		} else {
			result.Deleted = append(result.Deleted, v)
		}
	}
	return nil
}

// check judges the deletion of each ref on its own.
func (p *Pruner) check(ctx context.Context, side proof.Side, refs []proof.Ref) (gate.Decision, error) {
	g := p.Gate
	isFailedPromisor := func(a *answer) bool { return a.givenUp && g.Repo.Config.Bool("remote."+a.remote.Name+".promisor") }
	if slices.ContainsFunc(p.answers, isFailedPromisor) {
		g = offline(g)
	}
	defer p.Progress.Proving(len(refs))()
	d, err := g.Check(ctx, side, refs)
	return d, cmp.Or(err, context.Cause(ctx))
}

// offline returns a gate that does not wait for the remote of a partial clone.
func offline(g gate.Gate) gate.Gate {
	repo := *g.Repo
	repo.Git = repo.Offline()
	g.Repo = &repo
	return g
}

// oldTips returns the refs that verdicts are about.
func oldTips(verdicts []proof.Verdict) []proof.Ref {
	refs := make([]proof.Ref, len(verdicts))
	for i, v := range verdicts {
		refs[i] = proof.Ref{Name: v.Update.Ref, ID: v.Update.Old}
	}
	return refs
}
