package prune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"guard.example/guard/internal/explain"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/keep"
	"guard.example/guard/proof"
)

// archive archives branches, and returns the verdicts of those that can then be deleted.
func (d *dropping) archive(ctx context.Context, side proof.Side, branches []proof.Ref) (verdicts []proof.Verdict, err error) {
	if len(branches) == 0 {
		return nil, nil
	}
	existing, names := git.ByName(side.Refs), keep.NamesOf(side.Refs)
	var creations []creation
	for _, branch := range branches {
		d.unproven[branch.Name] = true
		// The archive is there already if the deletion is being tried again.
		if existing[d.result.Archived[branch.Name]].ID != branch.ID {
			creations = append(creations, creation{branch, names.Claim(proof.Archive, branch.Name.Short())})
		}
	}
	// Ctrl-C reaches git by itself. What git had done by then must still be found out and told.
	if uncancelled := context.WithoutCancel(ctx); d.onRemote() {
		err = d.pushArchives(uncancelled, side, names, creations)
	} else {
		d.createArchives(uncancelled, creations)
	}
	if err = cmp.Or(err, context.Cause(ctx)); err != nil {
		return nil, err
	}
	return d.proveArchived(ctx, slices.DeleteFunc(branches, func(branch proof.Ref) bool {
		return slices.ContainsFunc(d.result.Skipped, func(s Skip) bool { return s.Ref == branch.Name })
	}))
}

// proveArchived reads the refs anew. That git has taken an archive is no proof: a host may hide or discard it.
func (d *dropping) proveArchived(ctx context.Context, branches []proof.Ref) (verdicts []proof.Verdict, _ error) {
	side, err := d.side(ctx)
	if err != nil {
		return nil, err
	}
	var updates []proof.Update
	for _, branch := range d.unmoved(side, branches) {
		updates = append(updates, proof.Update{Ref: branch.Name, Old: branch.ID})
	}
	refs := git.ByName(side.Refs)
	decision, err := d.Gate.Judge(ctx, d.witnesses(side, d.going), updates)
	if err != nil {
		return nil, err
	}
	for _, v := range decision.Verdicts {
		switch archive := refs[d.result.Archived[v.Update.Ref]]; {
		case archive.ID != v.Update.Old:
			cause := fmt.Errorf("%s was made, but cannot be found at %s", d.result.Archived[v.Update.Ref], v.Update.Old.Short())
			d.result.fail(v.Update.Ref, NotArchived, cause)
			delete(d.result.Archived, v.Update.Ref)
		case !v.Allowed():
			d.result.addUnproven(decision, v)
		default:
			if v.Proof == proof.Retained {
				v.Witness = archive // Another branch's archive may be at the same commit.
				v.Pull = ""
			}
			verdicts = append(verdicts, v)
		}
	}
	return verdicts, nil
}

// creation is an archive that is to be made.
type creation struct {
	branch  proof.Ref
	archive proof.RefName
}

func (c creation) update() proof.Update { return proof.Update{Ref: c.archive, New: c.branch.ID} }

func updatesOf(creations []creation) []proof.Update {
	updates := make([]proof.Update, len(creations))
	for i, c := range creations {
		updates[i] = c.update()
	}
	return updates
}

func (d *dropping) created(ctx context.Context, c creation) {
	d.result.Archived[c.branch.Name] = c.archive
	if err := d.Gate.RecordFree(ctx, c.update()); err != nil {
		d.result.fail(c.branch.Name, codeFor(err), err)
	}
}

// createArchives makes archives in the repository itself. One that git blames for a failure holds up no other.
func (d *dropping) createArchives(ctx context.Context, creations []creation) {
	for len(creations) > 0 {
		err := d.Gate.Repo.UpdateRefs(ctx, "guard: drop", updatesOf(creations)...)
		blamed, blamesOne := errors.AsType[*git.RefError](err)
		creations = slices.DeleteFunc(creations, func(c creation) bool {
			switch {
			case err == nil:
				d.created(ctx, c)
			case blamesOne && blamed.Ref != c.archive:
				return false
			case errors.Is(err, git.ErrBusy):
				d.result.fail(c.branch.Name, Locked, err)
			default:
				d.result.fail(c.branch.Name, NotArchived, err)
			}
			return true
		})
	}
}

// substitutes is the directory of branches that stand in for archives, on a host that takes only branches and tags.
const substitutes = "archive/"

// pushArchives makes archives on the remote. A host that has one already takes them, and has its reason to reject another.
func (d *dropping) pushArchives(ctx context.Context, side proof.Side, names keep.TakenNames, creations []creation) error {
	takesArchives := slices.ContainsFunc(side.Refs, func(ref proof.Ref) bool { return ref.Name.Kind() == proof.Archive })
	for len(creations) > 0 {
		pushed, err := d.Gate.Repo.Push(ctx, d.Gate.Remote, updatesOf(creations))
		if err != nil {
			return fmt.Errorf("cannot archive on %s: %w", d.Gate.Remote, err)
		}
		var again []creation
		for _, c := range creations {
			switch why, rejected := pushed.Rejected[c.archive]; {
			case !rejected:
				d.created(ctx, c)
			case takesArchives || why.Stale() || c.archive.Kind() == proof.Branch || strings.HasPrefix(c.branch.Name.Short(), substitutes):
				d.result.fail(c.branch.Name, NotArchived, explain.Rejection(d.Gate.Remote, c.update(), pushed))
			default:
				again = append(again, creation{c.branch, names.Claim(proof.Branch, substitutes+c.branch.Name.Short())})
			}
		}
		creations = again
	}
	return nil
}
