package proof_test

import (
	"context"
	"slices"
	"testing"

	"guard.example/guard/proof"
	"guard.example/guard/proof/gitrepo"
	"guard.example/guard/testrepos"
)

// notingTips is a history that notes the tips which it is asked about.
type notingTips struct {
	*gitrepo.Repo
	tips []proof.ID
}

func (h *notingTips) Objects(ctx context.Context, ids []proof.ID) ([]proof.Object, error) {
	h.tips = append(h.tips, ids...)
	return h.Repo.Objects(ctx, ids)
}

func TestALeaseReadsWholeReflogsOnlyForSomebodyElsesCommit(t *testing.T) {
	for committer, readsAll := range map[string]bool{"dev@example.com": false, "ana@example.com": true} {
		t.Run(committer, func(t *testing.T) {
			t.Parallel()
			repo := testrepos.New(t).Init("src")
			repo.Sh(`fixup() { echo $1 >t.txt; git commit -qa --amend --no-edit; }
				topic; add t.txt a; (export GIT_COMMITTER_EMAIL=` + committer + `; fixup b); fixup c`)
			held := []proof.ID{repo.Tip("t@{2}"), repo.Tip("t@{1}"), repo.Tip("t")}
			update := proof.Update{Ref: "refs/heads/t", Old: held[1], New: held[2]}
			side := proof.Side{Place: proof.Remote, Leases: map[proof.RefName]proof.Lease{update.Ref: {Held: held, Made: held, Tracked: held[:2]}}}
			history := &notingTips{Repo: gitrepo.Open(repo.Dir, repo.Env)}
			defer history.Close()
			verdicts, err := proof.Judge(t.Context(), history, side, []proof.Update{update})
			if err != nil || verdicts[0].Proof != proof.Leased {
				t.Errorf("got %+v, %v", verdicts, err)
			}
			if read := slices.Contains(history.tips, held[0]); read != readsAll {
				t.Errorf("reads the oldest entry: %t", read)
			}
		})
	}
}
