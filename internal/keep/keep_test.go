package keep_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"guard.example/guard/internal/keep"
	"guard.example/guard/proof"
	"guard.example/guard/testrepos"
)

// gcAfter runs a pruning gc as if some days had passed, on the clock that git's own tests use.
func gcAfter(r *testrepos.Repo, days int) {
	r.T.Helper()
	r.With(fmt.Sprintf("GIT_TEST_DATE_NOW=%d", time.Now().AddDate(0, 0, days).Unix())).Sh("git gc -q --prune=now; git fsck --no-dangling --no-progress")
}

func squashAndDelete(r *testrepos.Repo, branch string) proof.ID {
	r.T.Helper()
	r.Sh(fmt.Sprintf("topic %[1]s; add %[1]s 1; add %[1]s 2; squash %[1]s; git reflog expire --expire=now HEAD", branch))
	tip := r.Tip(branch)
	r.Allows(r, "git branch -D "+branch)
	return tip
}

func TestATipIsKeptForThirtyDays(t *testing.T) {
	t.Parallel()
	r := testrepos.New(t).Init("dev")
	r.Sh("git config --global gc.reflogExpire now; git config --global gc.reflogExpireUnreachable now")
	tip := squashAndDelete(r.Guarded(), "first")
	gcAfter(r, 29)
	r.Guard("restore", "first", "--dry-run")
	gcAfter(r, 31)
	if r.Try("git", "cat-file", "-e", string(tip)).Status == 0 {
		t.Fatal("the tip is still there after 31 days")
	}
	if said := r.Exits(3, "guard", "restore", "first").Stderr; !strings.Contains(said, "has expired") {
		t.Error(said)
	}
	// The entry after an expired one is where fsck would object.
	next := squashAndDelete(r, "second")
	r.Sh("git fsck --no-dangling --no-progress")
	r.Restores(next)
}

func TestALaterEntryDoesNotProlongAnEarlierOne(t *testing.T) {
	t.Parallel()
	r := testrepos.New(t).Init("dev").Guarded()
	first, second := squashAndDelete(r, "first"), squashAndDelete(r, "second")
	r.Sh(fmt.Sprintf("git reflog delete '%[1]s@{3}'; git reflog delete '%[1]s@{2}'", keep.Ref))
	r.Restores(second)
	if r.Try("git", "cat-file", "-e", string(first)).Status == 0 {
		t.Error("the first tip outlives its entries")
	}
}

func TestEveryKindOfTipIsRestored(t *testing.T) {
	t.Parallel()
	w := testrepos.New(t)
	src := w.Init("src")
	src.Sh(`git config advice.nestedTag false; unmerged; git tag -am inner inner t; git tag -am outer nested inner; git tag -d inner; git branch -D t
		git tag -am key blob "$(echo key | git hash-object -w --stdin)"
		git tag tree "$(printf '100644 blob %s\tf\n' "$(echo f | git hash-object -w --stdin)" | git mktree)"`)
	server := w.Publish(src, "server.git").Guarded()
	tips := []proof.ID{server.Tip("nested"), server.Tip("blob"), server.Tip("tree")}
	server.Sh("git tag -d nested blob tree")
	for _, tip := range tips {
		server.Restores(tip)
	}
}

func TestThousandsOfTipsTakeOneEntry(t *testing.T) {
	t.Parallel()
	r := testrepos.New(t).Init("dev").Guarded()
	var stream strings.Builder
	for i := range 2100 {
		fmt.Fprintf(&stream, "commit refs/scratch\nmark :1\ncommitter D <d@example.com> %d +0000\ndata 0\nfrom main\nget-mark :1\n", i+1)
	}
	var tips []keep.Tip
	for id := range strings.FieldsSeq(r.Feed(stream.String(), "git", "fast-import", "--quiet").Stdout) {
		tips = append(tips, keep.Tip{ID: proof.ID(id), Ref: proof.Branch.Ref(id)})
	}
	if _, err := keep.Save(t.Context(), r.Open(), tips, keep.Now); err != nil {
		t.Fatal(err)
	}
	r.Sh("git update-ref -d refs/scratch; git gc -q --prune=now; git fsck --no-dangling --no-progress")
	// The commits, main's, three inner wrappers, the outer one and the anchor.
	if got, want := r.Git("rev-list", "--count", "--reflog"), "2106"; got != want || r.Git("rev-list", "--count", "--all") != "1" {
		t.Errorf("the reflogs hold %s commits, want %s and none of them in --all", got, want)
	}
}

func TestAJournalIsPlayedByTheNextChangeOfAnyRef(t *testing.T) {
	t.Parallel()
	r := testrepos.New(t).Init("dev").Guarded()
	tip := proof.ID(r.Git("commit-tree", "-m", "lone", "main^{tree}"))
	r.Write(".git/guard/journal", "torn\n"+strings.Repeat("1", len(tip)))
	if _, err := keep.Save(t.Context(), r.Open(), []keep.Tip{{ID: tip, Ref: "refs/heads/lone"}}, keep.AfterTransaction); err != nil {
		t.Fatal(err)
	}
	r.Silently("add a a; git gc -q --prune=now; git cat-file -e " + string(tip))
	if journal := r.Read(".git/guard/journal"); journal != "" {
		t.Errorf("the journal still holds %q", journal)
	}
}

func TestAWaitingArchiveIsMadeWhoeverEmptiesTheJournal(t *testing.T) {
	t.Parallel()
	r := testrepos.New(t).Init("dev").Guarded()
	tip := lone(r, "tip")
	if _, err := keep.Save(t.Context(), r.Open(), []keep.Tip{{ID: tip, Ref: "refs/heads/fix"}}, keep.AfterTransaction); err != nil {
		t.Fatal(err)
	}
	// One whose object gc has removed must not hold up the rest.
	archives := []proof.Ref{{Name: "refs/archive/gone", ID: proof.ID(strings.Repeat("1", len(tip)))}, {Name: "refs/archive/fix", ID: tip}}
	if err := keep.AddArchives(t.Context(), r.Open(), archives, keep.AfterTransaction); err != nil {
		t.Fatal(err)
	}
	keeps(t, r, keep.Tip{ID: r.Tip("main"), Ref: "refs/heads/pushed"})
	r.Silently("add a a")
	if got := r.Git("for-each-ref", "--format=%(refname) %(objectname)", "refs/archive"); got != "refs/archive/fix "+string(tip) {
		t.Errorf("the archives are %q", got)
	}
	if journal := r.Read(".git/guard/journal"); journal != "" {
		t.Errorf("the journal still holds %q", journal)
	}
}
