package main

import (
	"testing"

	"guard.example/guard/proof"
	"guard.example/guard/testrepos"
)

func TestCheckGivesVerdictsAndEvidence(t *testing.T) {
	t.Parallel()
	r := squashed(testrepos.New(t), "done")
	squash := r.Tip("main").Short()
	r.Sh(`git branch copy done; topic merged; add a a; on main; git merge -q --no-ff --no-edit merged; unmerged; on t; add b b; on main
		unmerged old; git update-ref refs/archive/old old; git tag v1; git symbolic-ref refs/heads/alias refs/heads/t`)
	want := "archive/old\tretained\tits tip is on refs/heads/old\n" +
		"copy\tcontent\tlanded in main as " + squash + "\n" +
		"done\tcontent\tlanded in main as " + squash + "\n" +
		"main\tretained\tits tip is on refs/tags/v1\n" +
		"merged\tancestor\tmerged into main by " + r.Tip("main").Short() + "\n" +
		"old\tretained\tits tip is on refs/archive/old\n" +
		"t\trefused\t2 commits are neither in main nor on another ref"
	if got := r.Guard("check"); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
	answer := ask(r, 1, "check", "v1", "refs/heads/t")
	if refs := answer.Refs; answer.Error.Code != "refused" || *refs[0].Proof != proof.Ancestor || refs[1].Allowed || refs[1].Proof != nil {
		t.Errorf("%+v", answer)
	}
	r.Logged("refs/heads/t")
}
