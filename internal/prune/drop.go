package prune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"guard.example/guard/internal/explain"
	"guard.example/guard/internal/gate"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/keep"
	"guard.example/guard/internal/pattern"
	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

// Dropper deletes the branches that have any proof, and gives the others one by archiving them first.
type Dropper struct {
	Pruner
	// Before, unless zero, leaves the branches whose tips were committed since.
	Before time.Time

	// going holds every branch that is to be dropped. None of them vouches for another.
	going map[proof.RefName]proof.Ref
}

// PatternError is a pattern that is malformed, or a name that no branch has.
type PatternError struct{ error }

// Plan lists what Apply would archive and delete.
func (p *Dropper) Plan(ctx context.Context) (plan Result, _ error) {
	p.Fetch = true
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
	if plan.Unreachable = p.unreachable; err != nil || len(refs) == 0 {
		return plan, err
	}
	p.going = git.ByName(refs)
	side, d, err := p.decide(ctx, side, refs)
	if err != nil {
		return plan, err
	}
	rules, err := p.rules(ctx, side)
	d.Cause, plan.Unreachable, plan.Archived = cmp.Or(d.Cause, fetchErr), p.unreachable, map[proof.RefName]proof.RefName{}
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
	return plan, err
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
		tips, err = p.Gate.Repo.Tips(ctx, git.IDs(refs))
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
	return chosen, fetchErr, err
}

// special are the characters that make a pattern more than a name. git allows the braces in a name.
const special = `*?[\{}`

// quoteNames makes a pattern that is a branch's very name match that branch alone. Any other must be a valid pattern
// that could match more than one name.
func (p *Dropper) quoteNames(side proof.Side) ([]string, error) {
	refs, patterns := git.ByName(side.Refs), slices.Clone(p.Patterns)
	for i, word := range p.Patterns {
		var name proof.RefName
		_ = name.UnmarshalText([]byte(word)) // It takes any text, and reads a name that is not UTF-8 as guard prints it.
		ref := cmp.Or(refs[proof.Branch.Ref(string(name))], refs[name], refs["refs/"+name])
		switch {
		case ref.Name.Kind() == proof.Branch && ref.Target != "":
			return nil, fmt.Errorf("%s is a symbolic ref to %s", text.Escape(word), text.Escape(string(ref.Target)))
		case ref.Name.Kind() == proof.Branch:
			patterns[i] = pattern.Quote(string(ref.Name))
		case !strings.ContainsAny(word, special):
			return nil, p.noBranch(side, refs, word)
		}
	}
	return patterns, pattern.Validate(patterns...)
}

// noBranch says what a name that no branch has is instead, if anything.
func (p *Dropper) noBranch(side proof.Side, refs map[proof.RefName]proof.Ref, word string) error {
	missing := fmt.Sprintf("there is no branch %.200q", word)
	if p.onRemote() {
		missing += " on " + p.Gate.Remote.String()
	}
	for _, name := range git.Spellings(word) {
		switch refs[name].Name.Kind() {
		case proof.Archive:
			return errors.New(missing + ", only an archive")
		case proof.Tag:
			return errors.New(missing + ", only a tag")
		case proof.Tracking:
			for _, remote := range side.Remotes {
				if branch, found := strings.CutPrefix(name.Short(), remote+"/"); found && refs[name].Target == "" {
					return fmt.Errorf("%s; guard drop --remote %s %s drops the remote's", missing, text.Quote(remote), text.Quote(branch))
				}
			}
		}
	}
	return errors.New(missing)
}

// decide asks a clone's remotes, unless the clone's own refs prove every deletion.
func (p *Dropper) decide(ctx context.Context, side proof.Side, refs []proof.Ref) (proof.Side, gate.Decision, error) {
	if len(side.Remotes) > 0 {
		alone := *p
		alone.Gate = offline(p.Gate)
		d, err := alone.prove(ctx, side, refs)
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
	d, err := p.prove(ctx, side, refs)
	return side, d, err
}

// prove judges the deletions by the refs that stay, and that are known to exist.
func (p *Dropper) prove(ctx context.Context, side proof.Side, refs []proof.Ref) (gate.Decision, error) {
	for {
		d, err := p.checkWithPulls(ctx, p.witnesses(side), refs, proof.Verdict.Allowed)
		if err != nil || p.confirm(ctx, d.Verdicts) {
			return d, err
		}
	}
}

// witnesses returns the side without the refs that must not vouch.
func (p *Dropper) witnesses(side proof.Side) proof.Side {
	side.Refs = slices.DeleteFunc(slices.Clone(side.Refs), func(ref proof.Ref) bool { return p.going[ref.Name].Name != "" })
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

// Apply archives and deletes what the plan lists. A branch that has lost its proof since is archived too.
// With an error, the result still says what was done.
func (p *Dropper) Apply(ctx context.Context, plan Result) (Result, error) {
	restsOn := func(a *answer) bool {
		return len(a.pullsOf(plan.Deleted)) > 0 || slices.ContainsFunc(plan.Deleted, func(v proof.Verdict) bool { return a.copies[v.Witness.Name].ID != "" })
	}
	d := &dropping{deletion: &deletion{Pruner: &p.Pruner, restsOn: restsOn}, dropper: p, unproven: map[proof.RefName]bool{}}
	for name := range plan.Archived {
		d.unproven[name] = true
	}
	d.result.Archived, d.retries = map[proof.RefName]proof.RefName{}, d.archiveInstead
	done, err := d.run(ctx, plan, d.proveAgain)
	for _, skips := range [...][]Skip{done.Skipped, done.Undecided} {
		for i, skip := range skips {
			skips[i].Archive = done.Archived[skip.Ref]
			if skip.Code == Unproven {
				err = cmp.Or(err, error(&explain.Refusal{Lines: []string{fmt.Sprintf("refused to delete %s: it has no proof, and %s", skip.Ref, skip.Reason)}}))
			}
		}
	}
	return done, err
}

// dropping is one run of Apply.
type dropping struct {
	*deletion
	dropper *Dropper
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
	decision, err := d.dropper.prove(ctx, side, proven)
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
	return slices.SortedFunc(slices.Values(append(verdicts, archived...)), func(a, b proof.Verdict) int { return cmp.Compare(a.Update.Ref, b.Update.Ref) }), err
}
