// Package gitrepo reads a [proof.History] from a real repository, through a few long-lived git processes.
// It sees a quarantine, reftable and SHA-256 as git does, ignores replace refs and grafts, and writes no ref.
// In a partial clone, git fetches the trees and blobs that a proof needs.
package gitrepo

import (
	"bufio"
	"context"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// Repo is the history of one repository. It is not safe for concurrent use.
type Repo struct {
	git git.Git

	contents, changes, renames server
	trees                      treeCache
	// partial says whether this is a partial clone, once that is known.
	partial *bool
}

var _ proof.History = (*Repo)(nil)

// Open returns the history of the repository that git finds from dir with the environment env, such as os.Environ().
// It starts no process before one is needed.
func Open(dir string, env []string) *Repo {
	g := git.Git{Dir: dir, Env: git.Env(env).Without(
		"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS", "GIT_FLUSH",
	)}
	r := &Repo{git: g}
	r.contents = server{git: g, args: []string{"cat-file", "--batch"}}
	r.changes = diffTree(g, "--no-renames")
	r.renames = diffTree(g, "--find-renames", "-l0", "--diff-filter=R")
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

// server is a git that answers requests in order. It is started on first use, and again after a failure.
type server struct {
	git     git.Git
	args    []string
	process *git.Process
}

// asker is a server's ask or askOnce.
type asker func(ctx context.Context, request []byte, read func(*bufio.Reader) error) error

// ask sends a request and lets read take the whole answer.
func (s *server) ask(ctx context.Context, request []byte, read func(*bufio.Reader) error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if s.process == nil {
		var err error
		// The process outlives this request, so only the request watches ctx.
		if s.process, err = s.git.Start(context.WithoutCancel(ctx), s.args...); err != nil {
			return err
		}
	}
	process := s.process
	unwatch := context.AfterFunc(ctx, process.Close)
	process.Send(request)
	err := read(process.Stdout)
	if !unwatch() {
		err = context.Cause(ctx)
	} else if err != nil {
		err = process.Explain(err)
	}
	if err != nil {
		s.close()
	}
	return err
}

// askOnce is ask for a git that serves one request and ends.
func (s *server) askOnce(ctx context.Context, request []byte, read func(*bufio.Reader) error) error {
	process, err := s.git.Start(ctx, s.args...)
	if err != nil {
		return err
	}
	process.SendLast(request)
	if err := read(process.Stdout); err != nil {
		return process.Explain(err)
	}
	return process.Wait()
}

func (s *server) close() {
	s.process.Close()
	s.process = nil
}
