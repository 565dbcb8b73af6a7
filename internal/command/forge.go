package command

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"guard.example/guard/internal/forge"
	"guard.example/guard/proof"
)

const forgeHelp = "every repository of the Gitea or Forgejo whose config file is `APP_INI`"

// openForge finds an instance, and goes on as the forge's user.
func (s *session) openForge(appINI string) (*forge.Instance, error) {
	instance, err := forge.Find(appINI, s.Git.Env)
	if err != nil {
		return nil, err
	}
	s.admin = s.operator()
	return instance, instance.AssumeUser()
}

// announcer tells the forge, if there is one, of a ref that has been created.
type announcer func(context.Context, proof.Update) error

// enterForge goes on as the forge's user and with the forge's git, if the working directory is a forge's repository.
// It has to come before git is first run: git refuses root a repository that is somebody else's.
func (s *session) enterForge(ctx context.Context) (announcer, error) {
	dir, _ := filepath.Abs(s.Git.Dir) // git will have more to say of a working directory that is gone.
	if !forge.Holds(dir) {
		return func(context.Context, proof.Update) error { return nil }, nil
	}
	s.admin = s.operator()
	instance, repository, enterErr := forge.Enter(dir, s.Git.Env)
	if errors.Is(enterErr, forge.ErrCopied) {
		s.Git = s.Git.In(dir).With("GIT_DIR=" + dir)
		return func(_ context.Context, created proof.Update) error {
			return fmt.Errorf("%s is restored in git alone: %w", created.Ref, enterErr)
		}, nil
	}
	if enterErr != nil {
		return nil, enterErr
	}
	g, err := instance.Git(ctx, s.Git.Env)
	if err != nil {
		return nil, err
	}
	s.Git = g.In(dir).With("GIT_DIR=" + dir) // Under safe.bareRepository=explicit, git does not find it by itself.
	return func(ctx context.Context, created proof.Update) error {
		if err := g.Announce(ctx, repository, created.Ref, created.New); err != nil {
			return fmt.Errorf("the forge has not heard of %s, and will list it after the next push to it: %w", created.Ref, err)
		}
		return nil
	}, nil
}
