package keep

import (
	"context"
	"errors"
	"slices"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// Other is another tip of the ref that is restored.
type Other struct {
	Source
	// Commits counts what it holds and the restored tip lacks.
	Commits int `json:"commits"`
}

// These bound the runs of git for a ref that has changed very often: how many tips are named, and how many are counted.
const maxOthers, maxCandidates = 20, 100

// liveTips returns the tips that a ref has now. An agent's hook keeps those too, and they need no bringing back.
func liveTips(ctx context.Context, repo *git.Repo, name proof.RefName) ([]proof.ID, error) {
	if name == "" {
		return nil, nil
	}
	now, err := repo.Common().RevParse(ctx, "--end-of-options", string(name))
	if err != nil {
		return nil, err
	}
	live := parseIDs(now)
	switch _, own := git.SplitWorkTreeRef(name); {
	case name == git.Stash:
		stashes, err := repo.Stashes(ctx, proof.ID(now))
		for _, stash := range stashes {
			live = append(live, stash.New)
		}
		return live, err
	case own == git.Head: // Most commits at which a HEAD has been are some branch's.
		refs, err := repo.Common().Refs(ctx, string(proof.Branch), string(proof.Tag), string(proof.Tracking))
		return append(live, git.IDs(refs)...), err
	}
	return live, nil
}

// tipsHoldingMore returns the tips that reach commits which the restored one does not, in their order. It leaves out
// those that a live tip reaches.
func tipsHoldingMore(ctx context.Context, g git.Git, restored proof.ID, live []proof.ID, related []Source) ([]Other, error) {
	candidates, err := withoutCovered(ctx, g, append(live, restored), related)
	if err != nil {
		return nil, err
	}
	var others []Other
	for _, source := range candidates[:min(len(candidates), maxCandidates)] {
		r, err := findObjects(ctx, g, source)
		if errors.Is(err, errExpired) {
			continue
		}
		if err != nil {
			return nil, err
		}
		commits, err := g.CountBeyond(ctx, r.target, restored)
		if err != nil {
			return nil, err
		}
		if commits > 0 {
			others = append(others, Other{source, commits})
		}
		if len(others) == maxOthers {
			break
		}
	}
	return others, nil
}

// withoutCovered leaves out repeats, the commits that a base reaches, and each earlier tip that another tip
// reaches: a reflog has one for every commit.
func withoutCovered(ctx context.Context, g git.Git, bases []proof.ID, related []Source) ([]Source, error) {
	seen := map[proof.ID]bool{}
	for _, id := range bases {
		seen[id] = true
	}
	var tips []proof.ID
	related = slices.DeleteFunc(slices.Clone(related), func(s Source) bool {
		repeated := seen[s.ID]
		seen[s.ID] = true
		tips = append(tips, s.ID)
		return repeated
	})
	if len(related) == 0 {
		return nil, nil
	}
	types, err := g.Types(ctx, tips)
	if err != nil {
		return nil, err
	}
	isCommit := map[proof.ID]bool{}
	for i, kind := range types {
		isCommit[tips[i]] = kind == proof.CommitObject
	}
	commits, whole, err := g.Beyond(ctx, tips, bases)
	if !whole {
		return related, err // findObjects will tell whose history is gone.
	}
	isBeyond, isParent := map[proof.ID]bool{}, map[proof.ID]bool{}
	for _, commit := range commits {
		isBeyond[commit.ID] = true
		for _, parent := range commit.Parents {
			isParent[parent] = true
		}
	}
	return slices.DeleteFunc(related, func(s Source) bool {
		if s.Earlier {
			return !isBeyond[s.ID] || isParent[s.ID]
		}
		return isCommit[s.ID] && !isBeyond[s.ID]
	}), nil
}
