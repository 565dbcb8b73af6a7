package prune

import (
	"cmp"
	"context"
	"slices"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// Archive is an archive, and how it stands to the default branch.
type Archive struct {
	Ref proof.Ref
	// Tip is zero if the archive leads to no commit.
	Tip git.Tip
	// Commits counts those that the default branch does not reach.
	Commits int
	// Landed is the proof that its commit is contained, or zero.
	Landed proof.Verdict
}

// ListArchives describes what a Pruner of archives matches. It also lists as undecided those that may or may not have landed.
func (p *Pruner) ListArchives(ctx context.Context) (archives []Archive, undecided []Skip, _ error) {
	side, err := p.side(ctx)
	if err != nil {
		return nil, nil, err
	}
	refs := p.matching(side)
	fetchErr, err := p.fetch(ctx, side, refs)
	if err != nil || len(refs) == 0 {
		return nil, nil, err
	}
	tips, err := p.Gate.Repo.Tips(ctx, git.IDs(refs))
	if err != nil {
		return nil, nil, err
	}
	// It is the commit that has landed or not, whatever tag is around it.
	peeled := make([]proof.Ref, len(refs))
	for i, ref := range refs {
		peeled[i] = proof.Ref{Name: ref.Name, ID: cmp.Or(tips[ref.ID].Commit, ref.ID)}
	}
	d, err := p.check(ctx, side, peeled)
	if err != nil {
		return nil, nil, err
	}
	defaults := side.DefaultBranches()
	bases := slices.DeleteFunc(slices.Clone(side.Refs), func(ref proof.Ref) bool { return !slices.Contains(defaults, ref.Name) })
	ahead, err := p.Gate.Repo.Ahead(ctx, git.IDs(peeled), git.IDs(bases))
	if err != nil {
		return nil, nil, err
	}
	for i, ref := range refs {
		archives = append(archives, Archive{Ref: ref, Tip: tips[ref.ID], Commits: ahead[peeled[i].ID]})
		if d.Verdicts[i].Proof.Contains() {
			archives[i].Landed = d.Verdicts[i]
		}
	}
	d.Cause = cmp.Or(d.Cause, fetchErr)
	return archives, Undecided(d), nil
}
