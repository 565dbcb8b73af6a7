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

func TestTheTypeOfAnObjectNeedsOnlyItsHeader(t *testing.T) {
	t.Parallel()
	repo := testrepos.New(t).Init("src")
	large := proof.ID(repo.Sh(`seq 400000 | git hash-object -w --stdin`))
	torn := proof.ID(repo.Sh(`id=$(seq 5000 | git commit-tree main:); file=.git/objects/$(echo $id | sed 's,..,&/,')
		head -c 2000 $file >half; mv -f half $file; echo $id`))
	missing := proof.ID(repo.Sh(`echo x | git hash-object --stdin`))
	for id, want := range map[proof.ID]proof.ObjectType{large: proof.BlobObject, torn: proof.CommitObject, missing: ""} {
		history := gitrepo.Using(repo.Open().Git, repo.Open().Config)
		objects, err := history.Objects(t.Context(), []proof.ID{id, repo.Tip("main")})
		if err != nil || objects[0].Type != want || objects[1].Type != proof.CommitObject {
			t.Errorf("got %+v, %v; want %q and a commit", objects, err, want)
		}
		history.Close()
	}
}

func TestAskingForATypeFetchesNothing(t *testing.T) {
	t.Parallel()
	w := testrepos.New(t)
	src := w.Init("src")
	src.Git("config", "uploadpack.allowFilter", "true")
	clone := w.Clone(src, "dev")
	clone.Git("fetch", "-q", "--filter=blob:none", "file://"+src.Dir, "main")
	src.Sh("add later x")
	if clone.With("GIT_NO_LAZY_FETCH=1").Try("git", "cat-file", "-t", string(src.Tip("main"))).Status == 0 {
		t.Skip("this git cannot be kept from fetching")
	}
	history := gitrepo.Using(clone.Open().Git, clone.Open().Config)
	defer history.Close()
	if objects, err := history.Objects(t.Context(), []proof.ID{src.Tip("main")}); err != nil || objects[0].Type != "" {
		t.Errorf("got %+v, %v", objects, err)
	}
}
