package gate

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"guard.example/guard/internal/fspath"
	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// This file gathers the evidence that a server has only under a forge: its pull refs, and the parent of a fork.

// lookInForge judges a refused push again with that evidence. The refusal stands as it is unless that turns it, so it
// tells nothing of a parent that the pusher may not read.
func (g Gate) lookInForge(ctx context.Context, d Decision) Decision {
	refused := d.Refused()
	if len(refused) == 0 || slices.ContainsFunc(refused, func(v proof.Verdict) bool { return v.Reason != proof.Unproven }) {
		return d
	}
	ctx, cancel := withBudget(ctx, 30*time.Second)
	defer cancel()
	side := d.Side
	// What cannot be read vouches for nothing.
	if u := refused[0].Update; len(d.Verdicts) == 1 && u.Deletes() && u.Ref.Kind() == proof.Branch {
		side.Pulls, _ = g.Repo.PullsHolding(ctx, u.Old)
	}
	if parent := g.parentDir(ctx); parent != "" {
		both := *g.Repo
		both.Git = both.WithAlternate(parent)
		side.Upstream = parentsDefault(ctx, both.Git, parent, side)
		if side.Upstream.ID != "" {
			g.Repo = &both
		}
	}
	if len(side.Pulls) == 0 && side.Upstream.ID == "" {
		return d
	}
	if again := g.judge(ctx, side, Updates(d.Verdicts)); again.Allowed() {
		return again
	}
	return d
}

// parentDir returns the other repository of the same forge that origin names, or "". In a copy of the forge's data,
// origin still leads into the original.
func (g Gate) parentDir(ctx context.Context) string {
	dir := filepath.Clean(originIn(g.Repo.Config))
	root := func(dir string) string { return filepath.Dir(filepath.Dir(dir)) }
	if !filepath.IsAbs(dir) || filepath.Ext(dir) != ".git" || !fspath.Same(root(dir), root(g.Repo.CommonDir)) ||
		fspath.Same(dir, g.Repo.CommonDir) {
		return ""
	}
	// Another fork, of the same parent or of this repository, may have been moved to where the parent was.
	config, err := g.Repo.In(dir).With("GIT_DIR=" + dir).ReadConfig(ctx)
	if origin := originIn(config); err != nil || fspath.Same(origin, dir) || fspath.Same(origin, g.Repo.CommonDir) {
		return ""
	}
	return dir
}

func originIn(config git.Config) string { return config.In(git.LocalScope).Value("remote.origin.url") }

// parentsDefault returns the default branch of a fork's parent, named like a tracking ref, or the zero value.
// Another repository may have taken the parent's path, so it must share history with the fork's own default branch.
func parentsDefault(ctx context.Context, both git.Git, dir string, fork proof.Side) proof.Ref {
	parent := both.In(dir).With("GIT_DIR=" + dir)
	name, _ := parent.SymbolicRef(ctx, git.Head)
	defaults := fork.DefaultBranches()
	if name.Kind() != proof.Branch || len(defaults) == 0 {
		return proof.Ref{}
	}
	refs, _ := parent.Resolve(ctx, name)
	tip := refs[name].ID
	if tip == "" {
		return proof.Ref{}
	}
	if related, _ := both.Related(ctx, tip, git.ByName(fork.Refs)[defaults[0]].ID); !related {
		return proof.Ref{}
	}
	repository := filepath.Base(filepath.Dir(dir)) + "/" + strings.TrimSuffix(filepath.Base(dir), ".git")
	return proof.Ref{Name: proof.Tracking.Ref(repository + "/" + name.Short()), ID: tip}
}
