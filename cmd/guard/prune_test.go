package main

import (
	"fmt"
	"strings"
	"testing"

	"guard.example/guard/internal/prune"
	"guard.example/guard/proof"
	"guard.example/guard/testrepos"
)

// squashed returns a repository whose main has squashed each of the branches.
func squashed(w *testrepos.World, branches ...string) *testrepos.Repo {
	w.T.Helper()
	r := w.Init("src")
	for _, name := range branches {
		r.Sh(fmt.Sprintf("topic %[1]s; add %[1]s.txt 1; add %[1]s.txt 2; squash %[1]s", name))
	}
	return r
}

func wantBranches(r *testrepos.Repo, want string) {
	r.T.Helper()
	if got := r.Sh("git for-each-ref --format='%(refname:short)' refs/heads | xargs"); got != want {
		r.T.Fatalf("the branches are %q, want %q", got, want)
	}
}

func TestPruneDeletesOnlyWhatIsContainedAndFree(t *testing.T) {
	t.Parallel()
	r := squashed(testrepos.New(t), "done", "fix/a", "release", "rebasing", "bisecting", "here").Guarded()
	r.Sh(`unmerged; git branch copy t; git config branch.done.description old; git config branch.t.description kept
		echo 'protected = ["refs/heads/release"]' >.guard.toml; git worktree add -q ../here here
		git worktree add -q ../rebasing rebasing; git -C ../rebasing rebase -q --exec false HEAD~1 2>/dev/null || true
		git worktree add -q ../bisecting bisecting; git -C ../bisecting bisect start HEAD HEAD~2`)
	ask(r, 0, "prune", "--confirm-destructive", "fix/*", "t")
	wantBranches(r, "bisecting copy done here main rebasing release t")
	got := ask(r, 0, "prune", "--confirm-destructive")
	wantBranches(r, "bisecting copy here main rebasing release t")
	const want = "[{refs/heads/bisecting being bisected} {refs/heads/here checked out} {refs/heads/rebasing being rebased} {refs/heads/release protected}]"
	if fmt.Sprint(got.Skipped) != want || got.Effect != "deleted" || len(got.Refs) != 1 {
		t.Errorf("%+v", got)
	}
	if config := r.Git("config", "--get-regexp", "^branch"); config != "branch.t.description kept" {
		t.Errorf("the config holds %q", config)
	}
	r.Logged("refs/heads/done", proof.Content)
	ask(r, 0, "prune") // With nothing to delete, nobody is asked.
}

func TestPruneGoesOnPastALock(t *testing.T) {
	t.Parallel()
	r := squashed(testrepos.New(t), "a", "b", "c")
	lock, left := ".git/refs/heads/b.lock", "b main"
	if r.Open().Reftable() {
		lock, left = ".git/reftable/tables.list.lock", "a b c main"
	}
	r.Write(lock, "")
	if got := ask(r, 4, "prune", "--confirm-destructive"); got.Error.Code != "busy" || got.Skipped[0].Reason != "locked" {
		t.Errorf("%+v", got)
	}
	wantBranches(r, left)
	r.Read(lock)
}

// newWork puts a commit on the branch a of a repository, whatever else is going on there.
const newWork = `git update-ref refs/heads/a "$(git commit-tree -p refs/heads/a -m new 'refs/heads/main~2^{tree}')"`

func TestACommitThatLandsAfterThePlanSurvives(t *testing.T) {
	t.Parallel()
	for _, remote := range []bool{false, true} {
		w := testrepos.New(t)
		side := squashed(w, "a", "b")
		clone, args := side, []string{"prune"}
		if remote {
			side = w.Publish(side, "remote.git")
			clone, args = w.Clone(side, "dev"), []string{"prune", "--remote", "origin"}
		}
		term := onTerminal(clone, args...).await(prompt)
		side.Sh(newWork)
		if screen := term.finish("y\n", 0); !strings.Contains(screen, "Skipped a: moved") {
			t.Error(screen)
		}
		wantBranches(side, "a main")
	}
}

func TestACommitThatLandsAfterTheLastProofSurvives(t *testing.T) {
	t.Parallel()
	for step, args := range map[string][]string{"guard: prune": {"prune"}, "push --porcelain": {"prune", "--remote", "origin"}} {
		w := testrepos.New(t)
		side := squashed(w, "a", "b")
		clone := side
		if len(args) > 1 {
			side = w.Publish(side, "remote.git")
			clone = w.Clone(side, "dev")
		}
		got := ask(justBefore(clone, step, "cd "+side.Dir+"; "+newWork), 0, append(args, "--confirm-destructive")...)
		if fmt.Sprint(got.Skipped) != "[{refs/heads/a moved since it was proven}]" {
			t.Errorf("%+v", got)
		}
		wantBranches(side, "a main")
	}
}

// justBefore returns the repository with a git that runs a script once, before the first command with the given words.
func justBefore(r *testrepos.Repo, words, script string) *testrepos.Repo {
	r.T.Helper()
	r.Write("../racing/git", fmt.Sprintf(`#!/bin/sh
PATH=${PATH#*:}
case $* in *'%s'*) ! mkdir "$0.done" 2>/dev/null || (%s) </dev/null >&2 ;; esac
exec git "$@"
`, words, script))
	return r.With("PATH=" + r.Path("../racing") + ":" + r.Env.Value("PATH"))
}

func TestAWitnessThatGoesAfterThePlanStopsTheDeletion(t *testing.T) {
	t.Parallel()
	r := squashed(testrepos.New(t), "a", "b")
	term := onTerminal(r, "prune").await(prompt)
	r.Git("reset", "-q", "--hard", "HEAD~1")
	if screen := term.finish("y\n", 0); !strings.Contains(screen, "Skipped b: no longer contained") {
		t.Error(screen)
	}
	wantBranches(r, "b main")
}

func TestAnInterruptedPruneSaysWhatItHadDone(t *testing.T) {
	t.Parallel()
	r := squashed(testrepos.New(t), "a", "b")
	got := ask(justBefore(r, "guard: prune", "kill -INT $PPID; sleep 1"), 3, "prune", "--confirm-destructive")
	if got.Error.Code != "interrupted" || len(got.Refs) != 2 {
		t.Errorf("%+v", got)
	}
	wantBranches(r, "main")
}

func TestPruneOnARemote(t *testing.T) {
	t.Parallel()
	w := testrepos.New(t)
	src := squashed(w, "a")
	remote := w.Publish(src, "remote.git")
	clone := w.Clone(remote, "dev").Guarded()
	src.Sh("git branch production; for name in late pinned; do topic $name; add $name 1; on main; add m $name; squash $name; done; git push -q --all " + remote.Dir)
	remote.Write("hooks/pre-receive", "#!/bin/sh\n! grep pinned\n")
	const snapshot = "find .git -type f | sort | xargs cksum"
	before := clone.Sh(snapshot)
	if plan := ask(clone, 0, "prune", "--remote", "origin", "--dry-run"); len(plan.WouldAffect.Refs) != 3 || len(plan.Skipped) != 1 || clone.Sh(snapshot) != before {
		t.Fatalf("the dry run wrote something, or plans %+v", plan)
	}
	ask(clone, 1, "prune", "--remote", "origin", "--confirm-destructive")
	wantBranches(remote, "main pinned production")
	clone.Logged("refs/heads/late", proof.Content)
	clone.Logged("refs/heads/pinned", proof.Content, "refused")
	ask(clone, 0, "prune", "--remote", "origin", "--confirm-destructive", "production")
	wantBranches(remote, "main pinned")
}

// codes runs a command that must work, and returns "NAME:CODE" for each ref that it skips, and for each that it cannot decide.
func codes(r *testrepos.Repo, args ...string) (skipped, undecided string) {
	r.T.Helper()
	got := testrepos.Decode[struct{ Skipped, Undecided []prune.Skip }](r, r.Guard(append(args, "--json")...))
	join := func(skips []prune.Skip) string {
		var words []string
		for _, s := range skips {
			if s.Reason == "" {
				r.T.Errorf("%s has no reason", s.Ref)
			}
			words = append(words, s.Ref.Short()+":"+string(s.Code))
		}
		return strings.Join(words, " ")
	}
	return join(got.Skipped), join(got.Undecided)
}

func TestPruneLeavesLongLivedBranchesUnlessNamed(t *testing.T) {
	t.Parallel()
	for _, remote := range []bool{false, true} {
		w := testrepos.New(t)
		src := w.Init("src")
		src.Sh(`topic develop; add a a; on main; add b b; on develop; git merge -q --no-edit main
			for name in done gh-pages release/1 release/2/rc release-3 releases; do git branch $name main; done; git branch live develop~`)
		side := w.Publish(src, "remote.git")
		side.Git("symbolic-ref", "HEAD", "refs/heads/develop")
		clone, args, live := w.Clone(side, "dev"), []string{"prune", "--confirm-destructive", "--remote", "origin"}, "live "
		if !remote {
			clone.Sh("git fetch -qu origin 'refs/heads/*:refs/heads/*'")
			side, args, live = clone, args[:2], ""
		}
		for _, patterns := range [][]string{nil, {"*"}, {"**"}, {"*", "other"}} {
			if skipped, _ := codes(clone, append(args, patterns...)...); !strings.Contains(skipped, "main:long_lived") {
				t.Error(skipped)
			}
			wantBranches(side, "develop gh-pages "+live+"main release-3 release/1 release/2/rc")
		}
		ask(clone, 0, append(args, "*", "release/*", "refs/heads/main", "li?e", "develop")...)
		wantBranches(side, "develop gh-pages release-3 release/2/rc")
	}
}

// lose is a shell function that removes a loose object.
const lose = `lose() { rm -f "$(git rev-parse --git-path "objects/$(git rev-parse "$1" | sed 's|..|&/|')")"; }; `

func TestOneHardBranchStopsNoOther(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, damage string }{
		{"tip", "lose hard"},
		{"parent", "lose hard~"},
		{"tree", "lose 'hard^{tree}'"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			r := squashed(testrepos.New(t), "a", "z").Guarded()
			r.Sh(lose + "topic hard; edit 5 one; edit 6 two; on main; edit 5 other; " + c.damage)
			for _, args := range [][]string{{"check"}, {"prune", "--dry-run"}, {"prune", "--confirm-destructive"}} {
				if _, undecided := codes(r, args...); undecided != "hard:missing_object" && undecided != "hard:undecided" {
					t.Errorf("%s: undecided are %q", args, undecided)
				}
			}
			if r.Tip("a") != "" || r.Tip("z") != "" || r.Tip("hard") == "" {
				t.Error("want only hard to stay")
			}
		})
	}
}

func TestOneBrokenReflogStopsNoOtherBranch(t *testing.T) {
	t.Parallel()
	r := squashed(testrepos.New(t), "a", "z").Guarded()
	r.Sh(lose + "topic hard; edit 5 one; edit 6 two; on main; git branch -f hard main; lose 'hard@{1}~'")
	if _, undecided := codes(r, "prune", "--confirm-destructive"); undecided != "hard:undecided" {
		t.Errorf("undecided are %q", undecided)
	}
	wantBranches(r, "hard main")
}

func TestABranchThatTheRemoteCannotSendStopsNoOther(t *testing.T) {
	t.Parallel()
	w := testrepos.New(t)
	src := w.Init("src")
	remote := w.Publish(src, "remote.git")
	clone := w.Clone(remote, "dev")
	src.Sh("for name in a z; do topic $name; add $name 1; add $name 2; squash $name; done; unmerged hard; git push -q --all " + remote.Dir)
	remote.Sh(lose + "lose hard:hard.txt")
	if _, undecided := codes(clone, "prune", "--remote", "origin", "--confirm-destructive"); undecided != "hard:missing_object" {
		t.Errorf("undecided are %q", undecided)
	}
	wantBranches(remote, "hard main")
}

func TestPruneRefusesAnExplosivePattern(t *testing.T) {
	t.Parallel()
	if got := ask(testrepos.New(t).Init("dev"), 2, "prune", strings.Repeat("{*,*}", 40)+"x"); !strings.Contains(got.Error.Message, "limit of 1000") {
		t.Errorf("%+v", got)
	}
}
