package proof

import (
	"context"
	"slices"

	"guard.example/guard/proof/internal/search"
)

// Nothing in this file bears on a verdict.

// NearMiss is a commit of the default branch, or of a protected one, that is nearly the landing of a tip.
type NearMiss struct {
	In     RefName
	Commit ID
	// Paths are those on which the commit differs from the tip's work. There is at least one.
	Paths []Path
}

// What a near miss is compared with, and how many of their changed lines it shares with the tip.
const (
	nearCandidates = 4
	nearShare      = 0.5
)

// nameNearMisses finds the near misses of the first few refused deletions.
func (e *evaluation) nameNearMisses(most int) step {
	return func(ctx context.Context) error {
		refused := slices.DeleteFunc(slices.Clone(e.pending), func(p *pending) bool { return p.Reason != Unproven || !p.Update.Deletes() })
		var attempts []attempt
		for _, p := range refused[:min(len(refused), most)] {
			attempts = append(attempts, p.unlanded...)
		}
		for i, alike := range e.search.Resembling(ctx, branchesOf(attempts), nearCandidates) {
			if p := attempts[i].update; p.Near == nil {
				p.Near = e.nearMiss(ctx, attempts[i], alike)
			}
		}
		return nil
	}
}

// nearMiss returns nil after a failure too, since the refusal stands without it.
func (e *evaluation) nearMiss(ctx context.Context, tip attempt, alike []search.Resemblance) *NearMiss {
	if len(alike) == 0 || alike[0].Lines < nearShare || alike[0].Rival && !e.shareAnAuthor(ctx, tip.update.old.ID, alike[0].Commit.ID) {
		return nil
	}
	paths, _ := tip.Differences(ctx, alike[0].Commit)
	if len(paths) == 0 {
		return nil
	}
	return &NearMiss{tip.in.Name, alike[0].Commit.ID, paths}
}

// shareAnAuthor tells a suggestion that has replaced all of a small request from somebody else's edit of the same lines.
func (e *evaluation) shareAnAuthor(ctx context.Context, a, b ID) bool {
	people, knowsPeople := e.history.(People)
	if !knowsPeople {
		return false
	}
	both, err := people.Authorships(ctx, []ID{a, b})
	return err == nil && both[0].Author.Address == both[1].Author.Address
}

// Resembling returns a few commits of the default branch for each of the refs: those in which a later state of its
// work may have landed. It proves nothing. With an error, it returns those that it has found.
func Resembling(ctx context.Context, history History, side Side, refs []Ref) ([]ID, error) {
	const compared, returned = 32, 3
	var commits []ID
	e := evaluation{history: history, side: side, separately: true}
	_, err := e.run(ctx, deletions(refs), e.ancestor, func(ctx context.Context) error {
		return e.inEachContainer(func(attempts []attempt) {
			for _, alike := range e.search.Resembling(ctx, branchesOf(attempts), compared) {
				for _, a := range alike[:min(len(alike), returned)] {
					if a.Lines >= alike[0].Lines/2 {
						commits = append(commits, a.Commit.ID)
					}
				}
			}
		})
	})
	return commits, err
}
