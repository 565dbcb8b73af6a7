package git

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"guard.example/guard/proof"
)

// ParentsOutside returns the parents of each commit that the tips reach and the others, where they exist, do not.
// Where dates are out of order, git may include some that they do reach. More than limit commits are an error.
func (g Git) ParentsOutside(ctx context.Context, tips, others []proof.ID, limit int) (map[proof.ID][]proof.ID, error) {
	parents := map[proof.ID][]proof.ID{}
	if len(tips) == 0 {
		return parents, nil
	}
	input := append(Lines("", tips), Lines("^", others)...)
	out, err := g.Feed(ctx, input, "rev-list", "--parents", "--ignore-missing", "--max-count="+strconv.Itoa(limit+1), "--stdin")
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(string(out.Stdout)) {
		var ids []proof.ID
		for field := range strings.SplitSeq(strings.TrimSpace(line), " ") {
			id, err := proof.ParseID(field)
			if err != nil {
				return nil, fmt.Errorf("git rev-list printed %.80q", line)
			}
			ids = append(ids, id)
		}
		parents[ids[0]] = ids[1:]
	}
	if len(parents) > limit {
		return nil, fmt.Errorf("more than %d commits are outside the default branch", limit)
	}
	return parents, nil
}
