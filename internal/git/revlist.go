package git

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"guard.example/guard/proof"
)

// This file asks which commits reach which.

// ParseCommit reads a line of git rev-list --parents.
func ParseCommit(line string) (proof.Commit, error) {
	ids := make([]proof.ID, 0, 3)
	for field := range strings.FieldsSeq(line) {
		id, err := proof.ParseID(field)
		if err != nil {
			return proof.Commit{}, err
		}
		ids = append(ids, id)
	}
	if len(ids) == 0 {
		return proof.Commit{}, fmt.Errorf("%.80q is no commit", line)
	}
	return proof.Commit{ID: ids[0], Parents: ids[1:]}, nil
}

// commitsOutside lists the commits that the tips reach and the bases, where they exist, do not. The newest is first.
func (g Git) commitsOutside(ctx context.Context, tips, bases []proof.ID, options ...string) (commits []proof.Commit, _ error) {
	args := slices.Concat([]string{"rev-list", "--parents", "--ignore-missing"}, options, []string{"--stdin"})
	out, err := g.Feed(ctx, append(Lines("", tips), Lines("^", bases)...), args...)
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(string(out.Stdout)) {
		commit, err := ParseCommit(line)
		if err != nil {
			return nil, fmt.Errorf("git rev-list printed %.80q", line)
		}
		commits = append(commits, commit)
	}
	return commits, nil
}

// ParentsOutside returns the parents of each commit that the tips reach and the others, where they exist, do not.
// Where dates are out of order, git may include some that they do reach. More than limit commits are an error.
func (g Git) ParentsOutside(ctx context.Context, tips, others []proof.ID, limit int) (map[proof.ID][]proof.ID, error) {
	parents := map[proof.ID][]proof.ID{}
	if len(tips) == 0 {
		return parents, nil
	}
	commits, err := g.commitsOutside(ctx, tips, others, "--max-count="+strconv.Itoa(limit+1))
	if err != nil {
		return nil, err
	}
	for _, commit := range commits {
		parents[commit.ID] = commit.Parents
	}
	if len(parents) > limit {
		return nil, fmt.Errorf("more than %d commits are outside the default branch", limit)
	}
	return parents, nil
}

// Unreached returns those of the commits that none of the bases reaches. Misled by dates, it may return too many.
func (g Git) Unreached(ctx context.Context, commits, bases []proof.ID) (map[proof.ID]bool, error) {
	out, err := g.Feed(ctx, append(Lines("", commits), Lines("^", bases)...), "rev-list", "--ignore-missing", "--stdin")
	beyond := map[proof.ID]bool{}
	for _, id := range commits {
		beyond[id] = false
	}
	for line := range strings.Lines(string(out.Stdout)) {
		id := proof.ID(strings.TrimSuffix(line, "\n"))
		if _, asked := beyond[id]; asked {
			beyond[id] = true
		}
	}
	return beyond, err
}

// Ahead counts, for each tip, the commits that it reaches and none of the bases does. It is for people: wrong dates
// can make it count too many.
func (g Git) Ahead(ctx context.Context, tips, bases []proof.ID) (map[proof.ID]int, error) {
	commits, err := g.commitsOutside(ctx, tips, bases)
	if err != nil {
		return nil, err
	}
	parents := make(map[proof.ID][]proof.ID, len(commits))
	for _, commit := range commits {
		parents[commit.ID] = commit.Parents
	}
	counts := map[proof.ID]int{}
	for _, tip := range tips {
		seen := map[proof.ID]bool{}
		for queue := []proof.ID{tip}; len(queue) > 0; queue = queue[1:] {
			if next, isAhead := parents[queue[0]]; isAhead && !seen[queue[0]] {
				seen[queue[0]] = true
				queue = append(queue, next...)
			}
		}
		counts[tip] = len(seen)
	}
	return counts, nil
}

// IsAncestor reports whether tip reaches a commit.
func (g Git) IsAncestor(ctx context.Context, commit, tip proof.ID) (bool, error) {
	_, err := g.Offline().Run(ctx, "merge-base", "--is-ancestor", string(commit), string(tip))
	if ExitedWith(err, 1) {
		return false, nil
	}
	return err == nil, err
}

// CheckHistory fails unless the repository has every commit from a tip down to a base, which may be zero. A fetch
// from a shallow repository brings the tip without them, and only warns.
func (g Git) CheckHistory(ctx context.Context, tip, base proof.ID) error {
	args := []string{"rev-list", "--quiet", string(tip)}
	if base != "" {
		args = append(args, "^"+string(base))
	}
	_, err := g.Offline().Run(ctx, append(args, "--")...)
	return err
}

// Related reports whether two commits share any history.
func (g Git) Related(ctx context.Context, a, b proof.ID) (bool, error) {
	base, err := g.query(ctx, "merge-base", string(a), string(b))
	return base != "", err
}

// MissingTrees returns the topmost trees of the commits that a partial clone lacks. It fetches nothing.
func (g Git) MissingTrees(ctx context.Context, commits []proof.ID) (missing []proof.ID, _ error) {
	out, err := g.Feed(ctx, Lines("", commits), "rev-list", "--objects", "--filter=blob:none", "--missing=print", "--quiet", "--no-walk", "--stdin")
	for line := range strings.Lines(string(out.Stdout)) {
		if id, _ := proof.ParseID(strings.Trim(line, "?\n")); id != "" && line[0] == '?' {
			missing = append(missing, id)
		}
	}
	return missing, err
}
