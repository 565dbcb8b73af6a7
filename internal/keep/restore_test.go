package keep_test

import (
	"fmt"
	"strings"
	"testing"

	"guard.example/guard/internal/keep"
	"guard.example/guard/proof"
	"guard.example/guard/testrepos"
)

type restored struct {
	Ref, From, Archive proof.RefName
	Tip                proof.ID
	Remote             string
	Others             []struct {
		Tip     proof.ID
		Commits int
	}
}

// restores fails the test unless guard restore with the arguments makes the ref at the tip.
func restores(r *testrepos.Repo, ref proof.RefName, tip proof.ID, args ...string) restored {
	r.T.Helper()
	got := testrepos.Decode[struct{ Refs []restored }](r, r.Guard(append([]string{"restore", "--json"}, args...)...)).Refs[0]
	if got.Ref != ref || got.Tip != tip || r.Tip(string(ref)) != tip {
		r.T.Fatalf("restore %q: got %+v, want %q at %s", args, got, ref, tip)
	}
	return got
}

func TestAnOwnTipComesBeforeARemotes(t *testing.T) {
	t.Parallel()
	w := testrepos.New(t)
	r := w.Clone(w.Publish(w.Init("src"), "remote.git"), "dev").Guarded()
	r.Sh("topic; add a 1; add a 2; git push -q origin t t:only-there; on main; git merge -q t; git push -q")
	theirs, own := r.Tip("t"), r.Tip("t~")
	r.Sh("git branch -D t; git branch t main~; git branch -D t; git push -q origin :t :only-there; rm .git/guard/log.jsonl")
	if got := restores(r, "refs/heads/t", own, "t"); got.Remote != "" || fmt.Sprint(got.Others) != fmt.Sprintf("[{%s 1}]", theirs) {
		t.Errorf("%+v", got)
	}
	if got := restores(r, "refs/heads/only-there", theirs, "only-there"); got.Remote != "origin" {
		t.Errorf("%+v", got)
	}
}

func TestEarlierTipsThatHoldMoreAreNamed(t *testing.T) {
	t.Parallel()
	r := testrepos.New(t).Init("dev").Guarded()
	r.Sh("topic; add a 1; add a 2; add a 3")
	long := r.Tip("t")
	r.Sh("git reset -q --hard main; add b 1")
	short := r.Tip("t")
	r.Sh("on main; git branch -f t main; git branch -D t; rm .git/guard/log.jsonl")
	said := r.Guard("restore", "t", "--dry-run")
	if !strings.Contains(said, "the tip of t in this repository") || strings.Count(said, "an earlier tip of t") != 2 ||
		!strings.Contains(said, string(long)+" 3 commits") || !strings.Contains(said, string(short)+" 1 commit ") {
		t.Error(said)
	}
	restores(r, "refs/heads/t", long, long.Short())
}

func TestArchivesAreRestored(t *testing.T) {
	t.Parallel()
	r := testrepos.New(t).Init("dev")
	r.Sh(`export GIT_COMMITTER_DATE=2020-01-01T00:00:00
		for name in t second; do unmerged $name; done; git tag -am notes v1 t; git update-ref refs/archive/v1 v1
		git update-ref refs/archive/t t; git update-ref refs/archive/t-2 second; git update-ref refs/archive/2026-01-02-030405/heads/fix/a t
		git tag -d v1; git branch -D t second; guard install`)
	old, second := r.Tip("archive/t"), r.Tip("archive/t-2")
	got := restores(r, "refs/heads/t", old, "t")
	if got.Archive != "refs/archive/t" || r.Tip("archive/t") != old || fmt.Sprint(got.Others) != fmt.Sprintf("[{%s 1}]", second) {
		t.Errorf("%+v", got)
	}
	r.Exits(1, "guard", "restore", "archive/t")
	restores(r, "refs/tags/v1", r.Tip("archive/v1"), "v1")
	restores(r, "refs/heads/fix/a", old, "fix/a")
	restores(r, "refs/tags/t-2", second, "tags/t-2")
	restores(r, "refs/heads/t-2", second, second.Short())

	// A tip that is kept afterwards is newer than the archive, and a lightweight tag comes back as a tag.
	r.Sh("git branch -f t main; git branch -D t; git tag light archive/t; git update-ref refs/archive/light light; git tag -d light")
	restores(r, "refs/heads/t", r.Tip("main"), "t")
	restores(r, "refs/tags/light", old, "light")

	r.Sh("git update-ref -d refs/archive/t-2")
	restores(r, "refs/archive/t-2", second, "archive/t-2")
}

func TestRestoreNeedsNoLog(t *testing.T) {
	t.Parallel()
	r := testrepos.New(t).Init("dev").Guarded()
	for name, rotate := range map[string]string{
		"renamed": "mv log.jsonl log.jsonl.1", "truncated": "cp log.jsonl log.jsonl.1; : >log.jsonl",
		"removed": "rm -r ../guard", "newer": `echo '{"version":2}' >>log.jsonl`,
	} {
		tip := squashAndDelete(r, name)
		r.Sh("git tag -am notes v-" + name)
		tag := r.Tip("v-" + name)
		r.Sh("git tag -d v-" + name + "; git gc -q --prune=now; cd .git/guard; " + rotate)
		restores(r, proof.Branch.Ref(name), tip, name)
		restores(r, proof.Tag.Ref("v-"+name), tag, tag.Short())
	}
}

func TestNamesKeepTheirBytes(t *testing.T) {
	t.Parallel()
	r := testrepos.New(t).Init("dev").Guarded()
	if !r.Open().Reftable() && r.Try("git", "branch", "probe\xff").Status != 0 {
		t.Skip("the file system takes only UTF-8")
	}
	typed := map[string]string{"caf\xe9": "caf\xe9", "caf\xe8": `caf\xe8`, "caf\ufffd": "caf\ufffd", "a\u00a0b\u2028": "a\u00a0b\u2028"}
	tips := map[string]proof.ID{}
	for name := range typed {
		r.Sh(fmt.Sprint("add a ", len(tips)))
		r.Git("branch", name)
		r.Git("branch", "-D", name)
		tips[name] = r.Tip("main")
	}
	for name, spelling := range typed {
		if records := r.Records(proof.RefName(spelling)); len(records) != 1 || records[0].Ref != proof.Branch.Ref(name) {
			t.Errorf("the log of %q is %+v", name, records)
		}
		restores(r, proof.Branch.Ref(name), tips[name], spelling)
	}
	if out := r.Guard("check", `caf\xe9`, "--json"); !strings.Contains(out, `"ref":"refs/heads/caf\\xe9"`) {
		t.Error(out)
	}
}

func TestWrappersWithoutNames(t *testing.T) {
	t.Parallel()
	r := testrepos.New(t).Init("dev")
	r.Sh("unmerged; unmerged nested; git tag -am notes v1 t")
	tip, nested, tag := r.Tip("t"), r.Tip("nested"), r.Tip("v1")
	// As the first release wrote them.
	wrapper := r.Sh(`export GIT_AUTHOR_NAME=guard GIT_COMMITTER_NAME=guard GIT_AUTHOR_EMAIL=guard@localhost GIT_COMMITTER_EMAIL=guard@localhost TZ=UTC
		wrap() { git commit-tree -m 'Kept by guard' "$@"; }; empty=$(git mktree </dev/null)
		tree=$(printf '100644 blob %s\t%s\n' "$(git cat-file tag v1 | git hash-object -w --stdin)" "$(git rev-parse v1)" | git mktree)
		wrapper=$(wrap -p t "$tree")
		for id in "$(wrap -p "$(wrap -p nested "$empty")" "$empty")" "$wrapper" "$(wrap "$empty")"; do
			git update-ref --create-reflog ` + string(keep.Ref) + ` "$id"
		done; echo "$wrapper"`)
	r.Sh("git tag -d v1; git branch -D t nested; git reflog expire --expire=now HEAD; guard install; git gc -q --prune=now")
	r.Write(".git/guard/log.jsonl", fmt.Sprintf(`{"version":1,"ref":"refs/heads/t","old":%q,"kept":[%[1]q],"wrapper":%q}`+"\n", tip, wrapper))
	restores(r, "refs/heads/t", tip, "t")
	r.Sh("rm .git/guard/log.jsonl")
	if said := r.Exits(2, "guard", "restore", nested.Short()).Stderr; !strings.Contains(said, "--as") {
		t.Error(said)
	}
	restores(r, "refs/heads/back", nested, nested.Short(), "--as", "back")
	restores(r, "refs/tags/v1", tag, tag.Short(), "--as", "v1")
}

// With config hooks on git 2.54, guard's own write ran guard, which then waited for its caller.
func TestKeepingRunsNoHook(t *testing.T) {
	t.Parallel()
	r := testrepos.New(t).Init("dev").Guarded()
	r.Sh(`git config hook.spy.event reference-transaction; git config hook.spy.command "cat >>'$PWD/.git/seen'; :"; : >.git/seen`)
	r.Silently("git branch done; git branch -D done")
	if seen := r.Read(".git/seen"); strings.Contains(seen, string(keep.Ref)) {
		t.Errorf("a hook saw:\n%s", seen)
	}
	restores(r, "refs/heads/done", r.Tip("main"), "done")
}
