// Package gitrepo reads a [proof.History] from a real repository, through a few long-lived git processes.
// It sees a quarantine, reftable and SHA-256 as git does, ignores replace refs and grafts, and writes no ref.
// In a partial clone, git fetches the trees and blobs that a proof needs.
package gitrepo

import (
	"context"
	"sync"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// Repo is the history of one repository. It is not safe for concurrent use.
type Repo struct {
	git git.Git
	// config is nil until it is needed.
	config git.Config

	contents, changes, renames batchProcess
	parser                     diffParser
	trees                      treeCache
	// compared counts the directories that smallChanges has read.
	compared int
}

var _ proof.History = (*Repo)(nil)

// Open returns the history of the repository that git finds from dir with the environment env, such as os.Environ().
// It starts no process before one is needed.
func Open(dir string, env []string) *Repo { return Using(git.Git{Dir: dir, Env: env}, nil) }

// Using is Open for guard's own packages, which have chosen a git binary and an owner. config is nil unless they have
// read git's config already.
func Using(g git.Git, config git.Config) *Repo {
	g.Env = g.Env.Without("GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS", "GIT_FLUSH")
	r := &Repo{git: g, config: config, parser: newDiffParser()}
	r.contents = batchProcess{git: g, args: []string{"cat-file", "--batch"}}
	r.changes = diffTree(g, "--no-renames")
	r.renames = diffTree(g, "--find-renames", "-l0", "--diff-filter=R")
	return r
}

// Started is Using for a caller that has yet to read the config. The git that nearly every proof needs starts meanwhile.
func Started(ctx context.Context, g git.Git, readConfig func() git.Config) *Repo {
	r := Using(g, nil)
	var starting sync.WaitGroup
	defer starting.Wait()
	starting.Go(func() { _ = r.contents.start(ctx) }) // The first question meets a failure again.
	r.config = readConfig()
	return r
}

// Refs lists every ref under refs/, for a [proof.Side].
func (r *Repo) Refs(ctx context.Context) ([]proof.Ref, error) { return r.git.Refs(ctx) }

// Close ends the processes. The Repo starts them again if it is used after that.
func (r *Repo) Close() {
	r.contents.close()
	r.changes.close()
	r.renames.close()
}
