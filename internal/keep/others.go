package keep

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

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

// tipsHoldingMore returns the tips that reach commits which the restored one does not, in their order.
func tipsHoldingMore(ctx context.Context, g git.Git, restored proof.ID, related []Source) ([]Other, error) {
	candidates, err := withoutCovered(ctx, g, restored, related)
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

// withoutCovered leaves out repeats, the commits that the restored tip reaches, and each earlier tip that another tip
// reaches: a reflog has one for every commit.
func withoutCovered(ctx context.Context, g git.Git, restored proof.ID, related []Source) ([]Source, error) {
	seen := map[proof.ID]bool{restored: true}
	var tips []proof.ID
	related = slices.DeleteFunc(slices.Clone(related), func(s Source) bool {
		repeated := seen[s.ID]
		seen[s.ID], tips = true, append(tips, s.ID)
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
	out, err := g.Feed(ctx, append(git.Lines("", tips), "^"+restored+"\n"...), "rev-list", "--parents", "--ignore-missing", "--stdin")
	if git.ExitedWith(err, 128) {
		return related, nil // Part of some history is gone, and findObjects will tell whose.
	}
	// A commit is printed once for itself, and again for each child.
	printed := countIDs(string(out.Stdout))
	return slices.DeleteFunc(related, func(s Source) bool {
		return isCommit[s.ID] && printed[s.ID] == 0 || s.Earlier && printed[s.ID] != 1
	}), err
}

// countIDs counts how often git has printed each id.
func countIDs(out string) map[proof.ID]int {
	counts := map[proof.ID]int{}
	for id := range strings.FieldsSeq(out) {
		counts[proof.ID(id)]++
	}
	return counts
}
