package keep_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"guard.example/guard/internal/git"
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

func TestAPackStopsAtItsLimit(t *testing.T) {
	t.Parallel()
	w := testrepos.New(t)
	src := w.Init("src")
	src.Sh(`topic; head -c 300000 /dev/urandom >large; save large; on main`)
	server := w.Publish(src, "server.git").Guarded()
	server.Git("branch", "-D", "t")
	r, err := keep.PlanRestore(t.Context(), server.Open(), "t", "")
	if err != nil {
		t.Fatal(err)
	}
	if pack, err := r.Pack(t.Context(), nil, 1000); !errors.Is(err, git.ErrPackTooLarge) || len(pack) > 1001 {
		t.Errorf("past the limit: %d bytes, %v", len(pack), err)
	}
	if pack, err := r.Pack(t.Context(), nil, 400000); err != nil || len(pack) < 300000 {
		t.Errorf("within the limit: %d bytes, %v", len(pack), err)
	}
}

func TestOtherTipsOfTheRefAreNamedHoweverItIsFound(t *testing.T) {
	t.Parallel()
	for kind, nameless := range map[string]bool{"named": false, "as the first release kept them": true} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			r := testrepos.New(t).Init("dev")
			const ref = "refs/heads/team/caf\u00e9"
			var tips []proof.ID
			var log strings.Builder
			for i, name := range []string{ref, "refs/heads/caf\u00e9", ref} {
				tip := proof.ID(r.Git("commit-tree", "-p", "main", "-m", fmt.Sprint(i), "main:"))
				message := "Kept by guard\n"
				if !nameless {
					message += fmt.Sprintf("\n%s\tlast\t%s\n", tip, name)
				}
				wrapper := r.With("GIT_COMMITTER_NAME=guard", "GIT_COMMITTER_EMAIL=guard@localhost", "TZ=UTC").Git("commit-tree", "-p", string(tip), "-m", message, "main:")
				r.Git("update-ref", "--create-reflog", string(keep.Ref), wrapper)
				fmt.Fprintf(&log, `{"version":1,"ref":%q,"old":%q,"kept":[%[2]q],"wrapper":%q}`+"\n", name, tip, wrapper)
				tips = append(tips, tip)
			}
			r.Write(".git/guard/log.jsonl", log.String())
			for i, typed := range []string{ref, "team/caf\u00e9", strings.ToUpper(tips[2].Short())} {
				as := fmt.Sprint("back", i)
				if others := restores(r, proof.Branch.Ref(as), tips[2], typed, "--as", as).Others; len(others) != 1 || others[0].Tip != tips[0] {
					t.Errorf("%s: the others are %+v", typed, others)
				}
			}
		})
	}
}

func TestAnExpiredBranchIsNotTakenForTheStartOfAnID(t *testing.T) {
	t.Parallel()
	r := testrepos.New(t).Init("dev")
	unrelated := lone(r, "unrelated")
	keeps(t, r, keep.Tip{ID: unrelated, Ref: "refs/heads/unrelated"})
	ticket, gone := string(unrelated[:4]), strings.Repeat("1", len(unrelated))
	restores(r, "refs/heads/by-id", unrelated, ticket, "--as", "by-id")
	r.Write(".git/guard/log.jsonl", fmt.Sprintf(`{"version":1,"ref":"refs/heads/%s","old":%q,"kept":[%[2]q],"wrapper":%[2]q}`+"\n", ticket, gone))
	if said := r.Exits(3, "guard", "restore", ticket, "--as", "back").Stderr; !strings.Contains(said, "has expired") {
		t.Error(said)
	}
}

func TestTheNewestArchiveOfANameIsRestored(t *testing.T) {
	t.Parallel()
	r := testrepos.New(t).Init("dev").Guarded()
	r.Sh(`for name in fix fix fix-3; do
			topic $name; add work $name$(git for-each-ref | wc -l); on main; guard drop --confirm-destructive $name
		done; git reflog expire --expire=now GUARD_KEPT_HEAD; git gc -q --prune=now`)
	restores(r, "refs/heads/fix", r.Tip("refs/archive/fix-2"), "fix")
}

func TestAnExpiredTipIsNotReplacedByOneThatExpiredBeforeIt(t *testing.T) {
	t.Parallel()
	r := testrepos.New(t).Init("dev")
	merged := r.Tip("main")
	gone := proof.ID(strings.Repeat("1", len(merged)))
	record := func(tip proof.ID, month int) string {
		return fmt.Sprintf(`{"version":1,"timestamp":"2026-%02d-01T00:00:00Z","ref":"refs/heads/fix","old":%q,"kept":[%[2]q],"wrapper":%q}`+"\n", month, tip, gone)
	}
	r.Write(".git/guard/log.jsonl", record(merged, 1)+record(gone, 2))
	if said := r.Exits(3, "guard", "restore", "fix").Stderr; !strings.Contains(said, "has expired: it was kept on 2026-02-01") {
		t.Error(said)
	}
	restores(r, "refs/heads/fix", merged, merged.Short())
}
