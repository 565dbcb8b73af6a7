package git

import (
	"context"
	"fmt"
	"strings"

	"guard.example/guard/proof"
)

// Summary describes a commit for people.
type Summary struct {
	Subject, Author string
	// Age is relative, such as "2 days ago".
	Age string
}

// Summaries describes the given commits.
func (g Git) Summaries(ctx context.Context, ids []proof.ID) (map[proof.ID]Summary, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	out, err := g.Feed(ctx, Lines("", ids),
		"rev-list", "--no-walk=unsorted", "--stdin", "--no-commit-header", "--encoding=UTF-8", "--format=%H%x00%an%x00%ar%x00%s")
	if err != nil {
		return nil, err
	}
	return parseSummaries(string(out.Stdout))
}

func parseSummaries(out string) (map[proof.ID]Summary, error) {
	summaries := map[proof.ID]Summary{}
	for line := range strings.Lines(out) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), "\x00", 4)
		id, err := proof.ParseID(fields[0])
		if err != nil || len(fields) != 4 {
			return nil, fmt.Errorf("git rev-list printed %.80q", line)
		}
		summaries[id] = Summary{Author: fields[1], Age: fields[2], Subject: fields[3]}
	}
	return summaries, nil
}
