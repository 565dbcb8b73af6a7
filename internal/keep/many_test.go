package keep_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"guard.example/guard/internal/keep"
	"guard.example/guard/proof"
	"guard.example/guard/testrepos"
)

func lone(r *testrepos.Repo, message string) proof.ID {
	r.T.Helper()
	return proof.ID(r.Git("commit-tree", "-m", message, "main:"))
}

func keeps(t *testing.T, r *testrepos.Repo, tips ...keep.Tip) proof.ID {
	t.Helper()
	wrapper, err := keep.Save(t.Context(), r.Open(), tips, keep.Now)
	if err != nil {
		t.Fatal(err)
	}
	return wrapper
}

// keepsEach keeps a tip so many times, each in an operation of its own.
func keepsEach(r *testrepos.Repo, times int, tip keep.Tip) {
	r.T.Helper()
	var stream, updates strings.Builder
	for i := range times {
		fmt.Fprintf(&stream, "commit refs/scratch\nmark :1\ncommitter guard <guard@localhost> %d +0000\n", 1_700_000_000+i)
		fmt.Fprintf(&stream, "data <<.\nKept by guard\n\n%s\tlast\t%s\t%s\n.\nfrom %[1]s\nget-mark :1\n", tip.ID, tip.Ref, tip.Remote)
	}
	for id := range strings.FieldsSeq(r.Feed(stream.String(), "git", "fast-import", "--quiet", "--force").Stdout) {
		fmt.Fprintf(&updates, "start\nupdate %s %s\ncommit\n", keep.Ref, id)
	}
	if result := r.Feed(updates.String(), "git", "-c", "core.fsync=none", "update-ref", "--create-reflog", "--stdin"); result.Status != 0 {
		r.T.Fatal(result.Output())
	}
}

func TestThousandsOfLaterTipsDoNotChangeTheChoice(t *testing.T) {
	t.Parallel()
	r := testrepos.New(t).Init("dev")
	own, more, branch, tag, pushed := lone(r, "own"), lone(r, "more"), lone(r, "branch"), lone(r, "tag"), lone(r, "pushed")
	first := keeps(t, r, keep.Tip{ID: more, Ref: "refs/heads/fix"}, keep.Tip{ID: branch, Ref: "refs/heads/v1"})
	keeps(t, r, keep.Tip{ID: own, Ref: "refs/heads/fix"})
	keepsEach(r, 2100, keep.Tip{ID: pushed, Ref: "refs/heads/fix", Remote: "origin"})
	keeps(t, r, keep.Tip{ID: tag, Ref: "refs/tags/v1"})

	restores(r, "refs/heads/fix", own, "fix")
	restores(r, "refs/heads/v1", branch, "v1")
	restores(r, "refs/tags/v1", tag, "refs/tags/v1")
	restores(r, "refs/heads/more", more, more.Short(), "--as", "more")
	for wrapper, want := range map[proof.ID]bool{first: true, own: false, "": false} {
		if held, err := keep.Holds(t.Context(), r.Open(), wrapper); held != want || err != nil {
			t.Errorf("Holds(%q) = %t, %v", wrapper, held, err)
		}
	}
}

func TestOtherTipsAreSoughtAThousandOperationsBack(t *testing.T) {
	t.Parallel()
	r := testrepos.New(t).Init("dev")
	tip, more, filler := lone(r, "tip"), lone(r, "more"), keep.Tip{ID: r.Tip("main"), Ref: "refs/heads/other"}
	keeps(t, r, keep.Tip{ID: more, Ref: "refs/heads/fix"})
	keepsEach(r, 999, filler)
	keeps(t, r, keep.Tip{ID: tip, Ref: "refs/heads/fix"})
	keepsEach(r, 999, filler)
	if others := restores(r, "refs/heads/fix", tip, "fix").Others; len(others) != 1 || others[0].Tip != more {
		t.Errorf("the others are %+v", others)
	}
}

func TestTipsThatHoldNothingMoreHideNoOther(t *testing.T) {
	t.Parallel()
	r := testrepos.New(t).Init("dev")
	more := lone(r, "more")
	r.Feed(strings.Repeat("commit refs/heads/long\ncommitter D <d@example.com> 1 +0000\ndata 0\n", 150), "git", "fast-import", "--quiet")
	var tips []keep.Tip
	for id := range strings.FieldsSeq(r.Git("rev-list", "long")) {
		tips = append(tips, keep.Tip{ID: proof.ID(id), Ref: "refs/heads/fix"})
	}
	keeps(t, r, append(tips, keep.Tip{ID: more, Ref: "refs/heads/fix"})...)
	if others := restores(r, "refs/heads/fix", r.Tip("long"), "fix").Others; len(others) != 1 || others[0].Tip != more {
		t.Errorf("the others are %+v", others)
	}
}

func TestATipThatTheRefStillReachesIsNotNamed(t *testing.T) {
	t.Parallel()
	r := testrepos.New(t).Init("dev")
	tip, reached := lone(r, "tip"), lone(r, "reached")
	more := proof.ID(r.Git("commit-tree", "-m", "more", "-p", string(reached), "main:"))
	r.Git("branch", "fix", r.Git("commit-tree", "-m", "live", "-p", string(reached), "main:"))
	for _, id := range []proof.ID{reached, more, tip} {
		keeps(t, r, keep.Tip{ID: id, Ref: "refs/heads/fix"})
	}
	if others := restores(r, "refs/heads/back", tip, "fix", "--as", "back").Others; len(others) != 1 || others[0].Tip != more {
		t.Errorf("the others are %+v", others)
	}
}

func TestNoStateOfASummaryHidesATip(t *testing.T) {
	t.Parallel()
	r := testrepos.New(t).Init("dev")
	var filler []keep.Tip
	for i := range 200 {
		filler = append(filler, keep.Tip{ID: r.Tip("main"), Ref: proof.Branch.Ref(fmt.Sprint("topic-", i))})
	}
	tip := lone(r, "tip")
	keeps(t, r, keep.Tip{ID: lone(r, "older"), Ref: "refs/heads/team/fix"})
	summary := ".git/guard/summaries/" + string(keeps(t, r, append(slices.Clone(filler), keep.Tip{ID: tip, Ref: "refs/heads/team/fix"})...))
	whole, anothers := r.Read(summary), r.Read(".git/guard/summaries/"+string(keeps(t, r, filler...)))
	restored := 0
	findsTheTip := func() {
		for _, typed := range []string{"team/fix", string(tip[:5]), string(tip)} {
			restored++
			as := fmt.Sprint("back", restored)
			restores(r, proof.Branch.Ref(as), tip, typed, "--as", as)
		}
	}
	for _, content := range []string{whole, "", whole[:len(whole)-12], strings.Repeat("\x00", len(whole)), anothers} {
		r.Write(summary, content)
		findsTheTip()
	}
	if err := os.Remove(r.Path(summary)); err != nil {
		t.Fatal(err)
	}
	findsTheTip()
}

func TestTipsOutliveTheFileOfTheirRef(t *testing.T) {
	t.Parallel()
	r := testrepos.New(t).Init("dev")
	if r.Open().Reftable() {
		t.Skip("no ref has a file")
	}
	tip := lone(r, "tip")
	keeps(t, r, keep.Tip{ID: tip, Ref: "refs/heads/fix"})
	r.Sh("rm .git/" + string(keep.Ref))
	restores(r, "refs/heads/fix", tip, "fix")
}
