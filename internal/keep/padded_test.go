package keep_test

import (
	"fmt"
	"strings"
	"testing"

	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/keep"
	"guard.example/guard/proof"
	"guard.example/guard/testrepos"
)

// keepsNameless keeps a tip as the first release did, and returns its record. The remote may be empty.
func keepsNameless(r *testrepos.Repo, tip proof.ID, ref proof.RefName, remote string) string {
	r.T.Helper()
	wrapper := r.With("GIT_COMMITTER_NAME=guard", "GIT_COMMITTER_EMAIL=guard@localhost", "TZ=UTC").
		Git("commit-tree", "-p", string(tip), "-m", "Kept by guard", "main:")
	r.Git("update-ref", "--create-reflog", string(keep.Ref), wrapper)
	if remote != "" {
		remote = fmt.Sprintf(`"remote":%q,`, remote)
	}
	return fmt.Sprintf(`{"allowed":true,"kept":[%q],"old":%[1]q,"ref":%q,%s"version":1,"wrapper":%q}`+"\n", tip, ref, remote, wrapper)
}

func TestCopiesOfARecordHideNoOtherKind(t *testing.T) {
	t.Parallel()
	r := testrepos.New(t).Init("dev")
	own, branch, named := lone(r, "own"), lone(r, "branch"), lone(r, "named")
	pushed, tag, common := lone(r, "pushed"), lone(r, "tag"), lone(r, "common")
	log := keepsNameless(r, own, "refs/heads/fix", "") + keepsNameless(r, branch, "refs/heads/v1", "") +
		keepsNameless(r, named, proof.Branch.Ref(common.Short()), "")
	twin := string(pushed[:8]) + strings.Repeat("0", len(pushed)-8)
	log += strings.ReplaceAll(keepsNameless(r, r.Tip("main"), "refs/heads/twin", ""), string(r.Tip("main")), twin)
	copies := func(record string) string { return strings.Repeat(record, 3*audit.MaxAlike) }
	log += copies(keepsNameless(r, pushed, "refs/heads/fix", "origin")) + copies(keepsNameless(r, tag, "refs/tags/v1", "")) +
		copies(keepsNameless(r, common, "refs/heads/x", ""))
	r.Write(".git/guard/log.jsonl", log)

	restores(r, "refs/heads/fix", own, "fix")
	restores(r, "refs/heads/v1", branch, "v1")
	restores(r, "refs/tags/v1", tag, "refs/tags/v1")
	restores(r, proof.Branch.Ref(common.Short()), named, common.Short())
	restores(r, "refs/heads/x", common, string(common[:9]))
	if said := r.Exits(2, "guard", "restore", pushed.Short()).Stderr; !strings.Contains(said, twin) {
		t.Error(said)
	}
}

func TestARecordIsFoundWhereverItIsInALongLog(t *testing.T) {
	t.Parallel()
	r := testrepos.New(t).Init("dev")
	more, tip := lone(r, "more"), lone(r, "tip")
	records := keepsNameless(r, more, "refs/heads/fix", "") + keepsNameless(r, tip, "refs/heads/fix", "")
	var lookAlikes strings.Builder
	for i := range 8000 {
		id := fmt.Sprintf("%0*x", len(tip), i)
		fmt.Fprintf(&lookAlikes, `{"allowed":true,"kept":[%q],"old":%[1]q,"ref":"refs/heads/fix-%d","version":1,"wrapper":%[1]q}`+"\n", id, i)
	}
	padding, restored := lookAlikes.String(), 0
	for _, log := range []string{records + padding, padding + records + padding, padding + records} {
		r.Write(".git/guard/log.jsonl", log)
		for _, typed := range []string{"fix", string(tip), tip.Short(), string(tip[:5])} {
			restored++
			as := fmt.Sprint("back", restored)
			if others := restores(r, proof.Branch.Ref(as), tip, typed, "--as", as).Others; len(others) != 1 || others[0].Tip != more {
				t.Errorf("%s: the others are %+v", typed, others)
			}
		}
		r.Exits(3, "guard", "restore", "fix-1") // It has expired.
		r.Exits(2, "guard", "restore", "never")
	}
}

func TestNoRecordIsCutOffAfterTheFirstOfTheNewestWrapper(t *testing.T) {
	t.Parallel()
	r := testrepos.New(t).Init("dev")
	older, slow, tip := lone(r, "older"), lone(r, "slow"), lone(r, "tip")
	before := keepsNameless(r, older, "refs/heads/fix", "")
	slower, newest := keepsNameless(r, slow, "refs/heads/fix", ""), keepsNameless(r, tip, "refs/heads/fix", "")
	ofOtherRef := strings.NewReplacer("heads/fix", "heads/other").Replace
	earlierTips := strings.Repeat(fmt.Sprintf(",%q", r.Tip("main")), 30_000)
	for name, c := range map[string]struct {
		after string
		want  proof.ID
	}{
		"long-record":      {strings.Replace(newest, "]", earlierTips+"]", 1), tip},
		"slower-operation": {strings.Repeat(ofOtherRef(slower), 8000) + slower, slow},
	} {
		r.Write(".git/guard/log.jsonl", before+ofOtherRef(newest)+c.after)
		restores(r, proof.Branch.Ref(name), c.want, "fix", "--as", name)
	}
}
