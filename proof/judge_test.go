package proof_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"testing"

	"guard.example/guard/proof"
	"guard.example/guard/proof/gitrepo"
	"guard.example/guard/testrepos"
)

// ruled is a repository with a ref for every row of the rule table.
const ruled = `
git branch merged; git tag light; git tag -am notes annotated; git tag -am notes saved; git update-ref refs/archive/saved refs/tags/saved
git update-ref refs/archive/merged HEAD; git tag blob "$(git rev-parse HEAD:app.txt)"; git branch release
unmerged; unmerged held; git update-ref refs/archive/held held; git update-ref refs/notes/n t; git update-ref refs/pull/1/head t
unmerged lone; git update-ref refs/archive/lone lone; git branch -qD lone; unmerged tagged; git tag last tagged; git branch -qD tagged
add m m; git branch copy
new() { git update-ref "refs/new/$1" "$(git rev-parse "$2")"; }
git checkout -q t~0; add more x; new child HEAD; git checkout -q t~0; git rebase -q main; new rebased HEAD; amend t.txt other; new amended HEAD
for message in notes other; do git tag -am $message new main; new $message refs/tags/new; git tag -d new; done; on main
git tag -am 1.0 -m Notes. release main~1; git tag -am 1.0 -m Notes. new main; new release refs/tags/new; git tag -d new
git tag -am label ahead "$(git commit-tree -p main -m ahead main^{tree})"`

func TestTheRuleTable(t *testing.T) {
	t.Parallel()
	repo := testrepos.New(t).Init("src")
	repo.Sh(ruled)
	history := gitrepo.Open(repo.Dir, repo.Env)
	defer history.Close()
	refs, err := history.Refs(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range []struct {
		ref, to string
		// The proof or the reason, in a push to a server and inside a clone.
		pushed, local string
	}{
		{"refs/heads/fresh", "t", "free", "free"},
		{"refs/heads/t", "new/child", "free", "free"},
		{"refs/heads/merged", "", "ancestor", "ancestor"},
		{"refs/heads/held", "", "retained", "retained"},
		{"refs/heads/t", "", "unproven", "unproven"},
		{"refs/heads/t", "new/rebased", "carried", "free"},
		{"refs/heads/t", "new/amended", "unproven", "free"},
		{"refs/heads/copy", "t", "ancestor", "free"},
		{"refs/archive/merged", "", "ancestor", "ancestor"},
		{"refs/archive/lone", "", "unproven", "unproven"},
		{"refs/archive/lone", "main", "unproven", "unproven"},
		{"refs/heads/main", "main~1", "needs_archive", "free"},
		{"refs/heads/main", "", "default_branch", "retained"},
		{"refs/heads/release", "", "retained", "ancestor"},
		{"refs/tags/light", "", "ancestor", "ancestor"},
		{"refs/tags/last", "", "unproven", "unproven"},
		{"refs/tags/last", "main", "unproven", "kept"},
		{"refs/tags/blob", "", "unproven", "unproven"},
		{"refs/tags/annotated", "", "annotated", "ancestor"},
		{"refs/tags/annotated", "new/notes", "carried", "kept"},
		{"refs/tags/annotated", "new/other", "carried", "kept"},
		{"refs/tags/annotated", "main", "carried", "kept"},
		{"refs/tags/release", "new/other", "annotated", "kept"},
		{"refs/tags/release", "main", "annotated", "kept"},
		{"refs/tags/release", "new/release", "carried", "kept"},
		{"refs/tags/ahead", "new/notes", "annotated", "kept"},
		{"refs/tags/saved", "", "retained", "ancestor"},
		{"refs/pull/1/head", "", "free", "free"},
		{"refs/guard/x", "main", "reserved_name", "free"},
		{"refs/notes/n", "", "kept", "free"},
		{"refs/notes/n", "new/child", "free", "free"},
	} {
		u := proof.Update{Ref: proof.RefName(row.ref), Old: repo.Tip(row.ref), New: repo.Tip(row.to)}
		for place, want := range map[proof.Place]string{proof.Server: row.pushed, proof.Clone: row.local} {
			side := proof.Side{Place: place, Refs: refs, Protected: func(name proof.RefName) bool { return name == "refs/heads/release" }}
			verdicts, err := proof.Judge(t.Context(), history, side, []proof.Update{u})
			if got := string(verdicts[0].Proof) + string(verdicts[0].Reason); got != want || err != nil {
				t.Errorf("%s to %q in place %d: %s, %v; want %s", row.ref, row.to, place, got, err, want)
			}
			if ordinary := proof.Ordinary(t.Context(), history, place, []proof.Update{u}); ordinary != (want == "free") {
				t.Errorf("%s to %q in place %d: Ordinary is %t", row.ref, row.to, place, ordinary)
			}
		}
	}
}

func TestWhatCannotBeDecidedIsRefused(t *testing.T) {
	t.Parallel()
	repo := testrepos.New(t).Init("src")
	repo.Sh(`topic; edit 5 a; on main; edit 30 m; squash`)
	refs, err := repo.Open().Refs(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	judge := func(ctx context.Context, side proof.Side) (proof.Verdict, error) {
		history := gitrepo.Open(repo.Dir, repo.Env)
		defer history.Close()
		verdicts, err := proof.Judge(ctx, history, side, []proof.Update{{Ref: "refs/heads/t", Old: repo.Tip("t")}})
		return verdicts[0], err
	}
	side := proof.Side{Place: proof.Clone, Refs: refs}
	if v, err := judge(t.Context(), side); v.Proof != proof.Content || v.Landing != repo.Tip("main") || err != nil {
		t.Fatalf("with nothing in the way: %+v, %v", v, err)
	}
	if v, _ := judge(t.Context(), proof.Side{Refs: refs}); v.Allowed() {
		t.Errorf("without a place: %+v", v)
	}
	if v, _ := judge(t.Context(), proof.Side{Place: proof.Clone, Refs: refs, Withheld: []proof.Proof{proof.Content}}); v.Allowed() {
		t.Errorf("with the proof withheld: %+v", v)
	}
	spent := errors.New("spent")
	late, cancel := context.WithTimeoutCause(t.Context(), 0, spent)
	defer cancel()
	if v, err := judge(late, side); v.Reason != proof.Undecided || !errors.Is(err, spent) {
		t.Errorf("with the time spent: %+v, %v", v, err)
	}
	for _, object := range []proof.ID{repo.Tip("main~1:app.txt"), repo.Tip("t^{tree}"), repo.Tip("main~1")} {
		if err := os.Remove(repo.Path(fmt.Sprintf(".git/objects/%s/%s", object[:2], object[2:]))); err != nil {
			t.Fatal(err)
		}
		if v, err := judge(t.Context(), side); v.Reason != proof.Undecided || err == nil {
			t.Errorf("without object %s: %+v, %v", object, v, err)
		}
	}
}

func TestDefaultBranches(t *testing.T) {
	t.Parallel()
	refs := func(names ...proof.RefName) (refs []proof.Ref) {
		for _, name := range names {
			refs = append(refs, proof.Ref{Name: "refs/" + name, ID: "1"})
		}
		return refs
	}
	head := func(name, target proof.RefName) proof.Ref { return proof.Ref{Name: name, Target: target} }
	for want, side := range map[string]proof.Side{
		"[]":                  {Refs: refs("heads/x")},
		"[refs/heads/x]":      {Refs: append(refs("heads/main", "heads/x"), head("HEAD", "refs/heads/x"))},
		"[refs/heads/master]": {Refs: append(refs("heads/trunk", "heads/master"), head("HEAD", "refs/heads/gone"))},
		"[refs/heads/dev]":    {Refs: refs("heads/main", "heads/dev"), InitBranch: "dev"},
		"[refs/heads/main]":   {Refs: refs("heads/main"), Remotes: []string{"unfetched"}},
		"[refs/remotes/a/master refs/heads/main]": {Refs: refs("heads/main", "remotes/a/master"), Remotes: []string{"a"}},
		"[refs/heads/dev refs/remotes/a/dev refs/remotes/b/trunk]": {
			Refs:    append(refs("heads/main", "heads/dev", "remotes/a/main", "remotes/a/dev", "remotes/b/trunk"), head("refs/remotes/a/HEAD", "refs/remotes/a/dev")),
			Remotes: []string{"a", "b"},
		},
	} {
		if got := fmt.Sprint(side.DefaultBranches()); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
