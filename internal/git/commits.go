package git

import (
	"bufio"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"guard.example/guard/proof"
)

// Tip is the commit at which a ref points, itself or through annotated tags. Its age and its date are the committer's.
type Tip struct {
	Commit proof.ID
	Summary
	Date time.Time
}

// Tips describes the commit that each object is or tags. The result lacks the objects that lead to no commit.
func (g Git) Tips(ctx context.Context, ids []proof.ID) (map[proof.ID]Tip, error) {
	commits, err := g.peel(ctx, ids)
	if err != nil || len(commits) == 0 {
		return nil, err
	}
	out, err := g.Feed(ctx, Lines("", slices.Collect(maps.Values(commits))),
		"rev-list", "--no-walk=unsorted", "--stdin", "--no-commit-header", "--encoding=UTF-8", "--format=%H%x00%ct%x00%cr%x00%an%x00%s")
	if err != nil {
		return nil, err
	}
	byCommit, tips := map[proof.ID]Tip{}, map[proof.ID]Tip{}
	for line := range strings.Lines(string(out.Stdout)) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), "\x00", 5)
		if len(fields) != 5 {
			return nil, fmt.Errorf("git rev-list printed %.80q", line)
		}
		id := proof.ID(fields[0])
		seconds, _ := strconv.ParseInt(fields[1], 10, 64) // Like git, take a malformed date for zero.
		byCommit[id] = Tip{id, Summary{Age: fields[2], Author: fields[3], Subject: fields[4]}, time.Unix(min(seconds, lastSecond), 0).UTC()}
	}
	for id, commit := range commits {
		tips[id] = byCommit[commit]
	}
	return tips, nil
}

// lastSecond ends the year 9999. A commit may claim a later date, which JSON cannot hold.
const lastSecond = 253402300799

// peel returns the commit of each object that has one.
func (g Git) peel(ctx context.Context, ids []proof.ID) (map[proof.ID]proof.ID, error) {
	names := make([]proof.ID, len(ids))
	for i, id := range ids {
		names[i] = id + "^{commit}"
	}
	answers, err := catFile(ctx, g.Offline(), "--batch-check=%(objectname)", names, func(r *bufio.Reader) (string, error) { return r.ReadString('\n') })
	commits := map[proof.ID]proof.ID{}
	for i, answer := range answers {
		if !strings.HasSuffix(answer, " missing\n") {
			commits[ids[i]] = proof.ID(strings.TrimSuffix(answer, "\n"))
		}
	}
	return commits, err
}

// Ahead counts, for each tip, the commits that it reaches and none of the bases does. It is for people: wrong dates
// can make it count too many.
func (g Git) Ahead(ctx context.Context, tips, bases []proof.ID) (map[proof.ID]int, error) {
	out, err := g.Feed(ctx, append(Lines("", tips), Lines("^", bases)...), "rev-list", "--parents", "--ignore-missing", "--stdin")
	parents := map[string][]string{}
	for line := range strings.Lines(string(out.Stdout)) {
		commit, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		parents[commit] = strings.Fields(rest)
	}
	counts := map[proof.ID]int{}
	for _, tip := range tips {
		seen := map[string]bool{}
		for queue := []string{string(tip)}; len(queue) > 0; queue = queue[1:] {
			if next, isAhead := parents[queue[0]]; isAhead && !seen[queue[0]] {
				seen[queue[0]], queue = true, append(queue, next...)
			}
		}
		counts[tip] = len(seen)
	}
	return counts, err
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
