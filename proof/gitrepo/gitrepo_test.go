package gitrepo_test

import (
	"testing"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
	"guard.example/guard/proof/gitrepo"
	"guard.example/guard/testrepos"
)

func TestUsingRunsTheChosenBinary(t *testing.T) {
	t.Parallel()
	repo := testrepos.New(t).Init("src")
	history := gitrepo.Using(git.Git{Path: testrepos.Need(t, "git"), Dir: repo.Dir, Env: repo.Env.Without("PATH")}, nil)
	defer history.Close()
	objects, err := history.Objects(t.Context(), []proof.ID{repo.Tip("main")})
	if err != nil || objects[0].Type != proof.CommitObject {
		t.Errorf("got %+v, %v", objects, err)
	}
}
