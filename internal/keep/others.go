package keep

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// Other is another tip of the ref that is restored.
type Other struct {
	Source
	// Commits counts what it holds and the restored tip lacks.
	Commits int `json:"commits"`
}

// maxOthers bounds the runs of git for a ref that has been rewritten very often.
const maxOthers = 20

// tipsHoldingMore returns the tips that reach commits which the restored one does not, in their order.
func tipsHoldingMore(ctx context.Context, g git.Git, restored proof.ID, related []Source) ([]Other, error) {
	candidates, err := withoutCovered(ctx, g, restored, related)
	if err != nil {
		return nil, err
	}
	var others []Other
	for _, source := range candidates {
		r, err := findObjects(ctx, g, source)
		if errors.Is(err, ErrExpired) {
			continue
		}
		if err != nil {
			return nil, err
		}
		out, err := g.Run(ctx, "rev-list", "--count", string(r.target), "^"+string(restored), "--")
		if err != nil {
			return nil, err
		}
		if commits, _ := strconv.Atoi(out); commits > 0 {
			others = append(others, Other{source, commits})
		}
		if len(others) == maxOthers {
			break
		}
	}
	return others, nil
}

// withoutCovered leaves out repeats, and each earlier tip that another tip reaches: a reflog has one for every commit.
func withoutCovered(ctx context.Context, g git.Git, restored proof.ID, related []Source) ([]Source, error) {
	seen := map[proof.ID]bool{restored: true}
	var tips []proof.ID
	related = slices.DeleteFunc(slices.Clone(related), func(s Source) bool {
		repeated := seen[s.ID]
		seen[s.ID], tips = true, append(tips, s.ID)
		return repeated
	})
	if !slices.ContainsFunc(related, func(s Source) bool { return s.Earlier }) {
		return related, nil
	}
	out, err := g.Feed(ctx, append(git.Lines("", tips), "^"+restored+"\n"...), "rev-list", "--parents", "--ignore-missing", "--stdin")
	if git.ExitedWith(err, 128) {
		return related, nil // Part of some history is gone, and findObjects will tell whose.
	}
	// A commit is printed once for itself, and again for each child.
	printed := countIDs(string(out.Stdout))
	return slices.DeleteFunc(related, func(s Source) bool { return s.Earlier && printed[s.ID] != 1 }), err
}
