package git

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"guard.example/guard/proof"
)

// This file lists the commits that keeping and restoring ask about.

// listIDs runs a command that prints only ids.
func (g Git) listIDs(ctx context.Context, input []byte, args ...string) (ids []proof.ID, _ error) {
	out, err := g.Feed(ctx, input, args...)
	if err != nil {
		return nil, err
	}
	for id := range strings.FieldsSeq(string(out.Stdout)) {
		ids = append(ids, proof.ID(id))
	}
	return ids, nil
}

// SortByDate puts the oldest commit first.
func (g Git) SortByDate(ctx context.Context, commits []proof.ID) error {
	sorted, err := g.listIDs(ctx, Lines("", commits), "rev-list", "--no-walk=sorted", "--reverse", "--stdin")
	if err != nil {
		return err
	}
	rank := make(map[proof.ID]int, len(sorted))
	for i, id := range sorted {
		rank[id] = i
	}
	slices.SortFunc(commits, func(a, b proof.ID) int { return rank[a] - rank[b] })
	return nil
}

// FirstParents lists a commit and up to so many first parents below it, the newest first.
func (g Git) FirstParents(ctx context.Context, tip proof.ID, depth int) ([]proof.ID, error) {
	return g.listIDs(ctx, nil, "rev-list", "--first-parent", fmt.Sprint("--max-count=", depth+1), string(tip))
}

// Below lists the commit that is so many first parents below each tip, where its history is that long.
func (g Git) Below(ctx context.Context, tips []proof.ID, depth int) ([]proof.ID, error) {
	var names []byte
	for _, tip := range tips {
		names = fmt.Appendf(names, "%s~%d\n", tip, depth)
	}
	return g.listIDs(ctx, names, "rev-list", "--no-walk", "--ignore-missing", "--stdin")
}

// AlternateTips lists the commits at the refs of the repositories that lend objects, the newest first.
// git runs core.alternateRefsCommand for that, if it is set.
func (g Git) AlternateTips(ctx context.Context) ([]proof.ID, error) {
	// Without --stdin, a lender that has no refs would be a usage error.
	return g.listIDs(ctx, nil, "rev-list", "--no-walk", "--alternate-refs", "--stdin")
}

// NewestTips lists the values of up to so many refs under a prefix, the newest commit first.
func (g Git) NewestTips(ctx context.Context, prefix string, count int) ([]proof.ID, error) {
	return g.listIDs(ctx, nil, "for-each-ref", "--sort=-committerdate", fmt.Sprint("--count=", count), "--format=%(objectname)", "--", prefix)
}

// Beyond lists the commits that the tips reach and the bases do not. Tips and bases may be missing, but if any of the
// history between them is, it is not whole.
func (g Git) Beyond(ctx context.Context, tips, bases []proof.ID) (commits []proof.Commit, whole bool, _ error) {
	commits, err := g.commitsOutside(ctx, tips, bases)
	if ExitedWith(err, 128) {
		return nil, false, nil
	}
	return commits, err == nil, err
}

// CountBeyond counts the commits that a tip reaches and a base does not. Either may be a tag.
func (g Git) CountBeyond(ctx context.Context, tip, base proof.ID) (int, error) {
	out, err := g.Run(ctx, "rev-list", "--count", string(tip), "^"+string(base), "--")
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(out)
}

// IsWhole reports whether the repository has every object that an existing one needs, or a promisor remote has.
func (g Git) IsWhole(ctx context.Context, tip proof.ID) (bool, error) {
	// Without --ignore-missing, any other ref whose object is missing would make git fail.
	// --missing=allow-promisor would not do for a partial clone: git 2.34 then reads freed memory, and fails at random.
	_, err := g.Run(ctx, "rev-list", "--objects", "--quiet", "--exclude-promisor-objects", "--ignore-missing", string(tip),
		"--not", "--branches", "--tags", "--remotes", "--")
	if ExitedWith(err, 128) {
		return false, nil
	}
	return err == nil, err
}
