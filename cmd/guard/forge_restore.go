package main

import (
	"context"
	"fmt"
	"os"

	"guard.example/guard/internal/forge"
	"guard.example/guard/proof"
)

// announcer tells of a ref that has been created, if anybody has to know.
type announcer func(context.Context, proof.Update) error

// enterForge goes on as the forge's user and with the forge's git, if the working directory is a forge's repository.
// It has to come before git is first run: git refuses root a repository that is somebody else's.
func (s *session) enterForge(ctx context.Context) (announcer, error) {
	nobody := func(context.Context, proof.Update) error { return nil }
	// git will have more to say of a working directory that is gone.
	dir, _ := os.Getwd()
	if !forge.Holds(dir) {
		return nobody, nil
	}
	s.admin = s.operator()
	instance, repository, err := forge.Enter(dir, s.git.Env)
	if err != nil {
		return nil, err
	}
	g, err := instance.Git(ctx, s.git.Env)
	s.git = g.In(dir)
	return func(ctx context.Context, created proof.Update) error {
		if err := g.Announce(ctx, repository, created.Ref, created.New); err != nil {
			return fmt.Errorf("the forge has not heard of %s, and will list it after the next push to it: %w", created.Ref, err)
		}
		return nil
	}, err
}
