package gitrepo

import (
	"context"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

var _ proof.People = (*Repo)(nil)

// Address implements [proof.People].
func (r *Repo) Address(ctx context.Context) (string, error) { return r.git.Address(ctx, r.config) }

// Authorships implements [proof.People].
func (r *Repo) Authorships(ctx context.Context, commits []proof.ID) ([]proof.Authorship, error) {
	authorships := make([]proof.Authorship, 0, len(commits))
	err := r.read(ctx, commits, func(_ proof.ID, content []byte) { authorships = append(authorships, git.ParseAuthorship(content)) })
	return authorships, err
}
