package gitrepo

import (
	"bufio"
	"context"
	"io"
	"slices"
	"strings"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// This file has a partial clone fetch what it lacks in one request, where cat-file and diff-tree would make one for
// each object.

// worthPrefetching is the least number of objects for which that is tried.
const worthPrefetching = 5

func isPartial(config git.Config) bool {
	// A filtered fetch from a URL makes a promisor of it, although it is no remote.
	return slices.ContainsFunc(config, func(s git.Setting) bool {
		return strings.HasSuffix(s.Key, ".promisor") && config.Bool(s.Key) || isFilter(s) || s.Key == "extensions.partialclone"
	})
}

func isFilter(s git.Setting) bool { return strings.HasSuffix(s.Key, ".partialclonefilter") }

func omitsTrees(s git.Setting) bool { return isFilter(s) && !strings.HasPrefix(s.Value, "blob:") }

func (r *Repo) readConfig(ctx context.Context) (err error) {
	if r.config == nil {
		r.config, err = r.git.ReadConfig(ctx)
	}
	return err
}

func (r *Repo) prefetchBlobs(ctx context.Context, ids []proof.ID) error {
	if len(ids) < worthPrefetching {
		return nil
	}
	if err := r.readConfig(ctx); err != nil || !isPartial(r.config) {
		return err
	}
	return r.fetchMissing(ctx, ids)
}

// prefetchTrees fetches the trees of the pairs' commits. Each comes with those below it. A diff may do without some,
// so a failure is left for the diff to meet again.
func (r *Repo) prefetchTrees(ctx context.Context, pairs []proof.Pair) {
	if len(pairs) < worthPrefetching || r.readConfig(ctx) != nil || !slices.ContainsFunc(r.config, omitsTrees) {
		return
	}
	var commits []proof.ID
	for _, pair := range pairs {
		commits = append(commits, pair.To)
		if pair.From != "" {
			commits = append(commits, pair.From)
		}
	}
	if missing, _ := r.git.MissingTrees(ctx, commits); len(missing) > 0 {
		_ = r.fetchMissing(ctx, missing)
	}
}

func (r *Repo) fetchMissing(ctx context.Context, ids []proof.ID) error {
	// pack-objects is the plumbing that fetches in a batch. The pack itself is of no use.
	packer := batchProcess{git: r.git, args: []string{"pack-objects", "--stdout", "--quiet", "--window=0", "--compression=0"}}
	return packer.askOnce(ctx, git.Lines("", ids), func(pack *bufio.Reader) error {
		_, err := io.Copy(io.Discard, pack)
		return err
	})
}
