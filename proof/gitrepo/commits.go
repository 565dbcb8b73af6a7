package gitrepo

import (
	"bytes"
	"context"
	"errors"
	"io"
	"iter"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// Commits implements [proof.History]. git walks only a little ahead of the reader.
func (r *Repo) Commits(ctx context.Context, tips []proof.ID) iter.Seq2[proof.Commit, error] {
	return func(yield func(proof.Commit, error) bool) {
		if err := r.walk(ctx, tips, func(commit proof.Commit) bool { return yield(commit, nil) }); err != nil {
			yield(proof.Commit{}, err)
		}
	}
}

// shortWalk is more commits than most hooks read.
const shortWalk = 128

func (r *Repo) walk(ctx context.Context, tips []proof.ID, visit func(proof.Commit) bool) error {
	g, isWhole := r.git.Whole()
	visited := map[proof.ID]bool{}
	if isWhole {
		tips = r.startWalk(ctx, tips, func(commit proof.Commit) bool {
			visited[commit.ID] = true
			return visit(commit)
		})
	}
	if len(tips) == 0 {
		return nil
	}
	// Into a pipe, git would otherwise write each commit by itself.
	process, err := g.With("GIT_FLUSH=0").Start(ctx, "rev-list", "--parents", "--stdin")
	if err != nil {
		return err
	}
	defer process.Close()
	process.RunAhead(git.ShortLead)
	process.SendLast(git.Lines("", tips))
	for read := 0; ; read++ {
		if read == shortWalk {
			process.RunAhead(git.UsualLead)
		}
		line, err := process.Stdout.ReadString('\n')
		if errors.Is(err, io.EOF) && line == "" {
			return process.Wait()
		}
		var commit proof.Commit
		if err == nil {
			commit, err = git.ParseCommit(line)
		}
		if err != nil {
			return process.Explain(err)
		}
		if len(commit.Parents) == 0 && !isWhole {
			if commit.Shallow, err = r.isShallow(ctx, commit.ID); err != nil {
				return err
			}
		}
		if !visited[commit.ID] && !visit(commit) {
			return nil
		}
	}
}

// isShallow tells the edge of a shallow clone from a root: git hides its parents, but the object still names them.
func (r *Repo) isShallow(ctx context.Context, id proof.ID) (bool, error) {
	names := true
	err := r.read(ctx, []proof.ID{id}, func(_ proof.ID, content []byte) {
		_, second, _ := bytes.Cut(content, []byte("\n"))
		names = content == nil || bytes.HasPrefix(second, []byte("parent "))
	})
	return names, err
}
