package git

import (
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
	answers, err := catFile(ctx, g.Offline(), "--batch-check=%(objectname)", names, readAnswer)
	commits := map[proof.ID]proof.ID{}
	for i, answer := range answers {
		if !strings.HasSuffix(answer, " missing\n") {
			commits[ids[i]] = proof.ID(strings.TrimSuffix(answer, "\n"))
		}
	}
	return commits, err
}
