package manual

import (
	"regexp"
	"testing"

	"guard.example/guard/proof"
	"guard.example/guard/testrepos"
)

const heads, tags = "refs/heads/", "refs/tags/"

// garbageCollection also empties the reflogs of branches, so that only guard holds what the refs do not.
var garbageCollection = []string{"-c", "gc.reflogExpire=now", "-c", "gc.reflogExpireUnreachable=now", "gc", "-q", "--prune=now"}

// recipe returns the sh blocks of a section, which must have the given number of them.
func recipe(t *testing.T, name string, count int) []string {
	t.Helper()
	scripts := sections(t)[name].blocks["sh"]
	if len(scripts) != count {
		t.Fatalf("%s has %d sh blocks, want %d", name, len(scripts), count)
	}
	return scripts
}

func TestRecipeRestoresWithPlainGit(t *testing.T) {
	t.Parallel()
	r := testrepos.New(t).Init("clone")
	r.Sh(`guard install; topic; add work done; git tag -m release v1; squash`)
	branch, tag := r.Tip("t"), r.Tip("v1")
	r.Sh(`git tag -d v1; git branch -D t; git reflog expire --expire=now HEAD; git gc -q --prune=now`)
	r.Sh(`rm .git/guard/log.jsonl`)
	scripts := recipe(t, "docs/recovery.md#with-plain-git", 3)
	listed := r.Sh(scripts[0])
	for i, ref := range []proof.RefName{heads + "t", tags + "v1"} {
		found := regexp.MustCompile(`wrapper (\w+).*\n(\w+)\tlast\t` + string(ref) + `\b`).FindStringSubmatch(listed)
		if found == nil {
			t.Fatalf("%s is not in:\n%s", ref, listed)
		}
		r.With("wrapper="+found[1], "old="+found[2]).Sh(scripts[1+i])
	}
	if gotBranch, gotTag := r.Tip(heads+"recovered"), r.Tip(tags+"recovered"); gotBranch != branch || gotTag != tag {
		t.Errorf("recovered %s and %s, want %s and %s", gotBranch, gotTag, branch, tag)
	}
}

func TestRecipeRestoresWithAlternates(t *testing.T) {
	t.Parallel()
	w := testrepos.New(t)
	lender, r := w.Init("lender"), w.At("clone")
	lender.Sh(`topic; add work 1; add work 2; squash`)
	tip := lender.Tip("t")
	r.Sh(`git clone -q --shared ../lender .; guard install; git branch t origin/t; git branch -D t; git branch -rD origin/t`)
	lender.Sh(`git branch -D t; git reflog expire --expire=now --all; git gc -q --prune=now`)
	scripts := recipe(t, "docs/recovery.md#with-alternates", 1)
	r.With("wrapper=" + string(r.Records(heads + "t")[0].Wrapper)).Sh(scripts[0])
	r.Sh("git branch recovered " + string(tip) + "; git fsck --no-dangling")
}

func TestRecipeDiscardsOneKeptTip(t *testing.T) {
	t.Parallel()
	r := testrepos.New(t).Init("clone")
	r.Sh(`guard install; for name in before t after; do topic $name; add $name 1; add $name 2; squash $name; done`)
	before, discarded, after := r.Tip("before"), r.Tip("t"), r.Tip("after")
	r.Sh(`git branch again t; git branch -D before; git branch -D t; git branch -D after; git branch -D again`)
	r.Sh(`git reflog expire --expire=now HEAD`)
	r.With("old=" + string(discarded)).Sh(recipe(t, "docs/recovery.md#discard-one-kept-tip", 1)[0])
	r.Exits(1, "git", "cat-file", "-e", string(discarded))
	r.Git("fsck", "--strict")
	r.Sh(`guard restore before; guard restore after`)
	if r.Tip("before") != before || r.Tip("after") != after {
		t.Errorf("restored %s and %s, want %s and %s", r.Tip("before"), r.Tip("after"), before, after)
	}
}

func TestRecipeFindsATipWithoutAName(t *testing.T) {
	t.Parallel()
	r := testrepos.New(t).Init("clone")
	tip := r.Git("commit-tree", "-m", "work", "main:")
	wrapper := r.Git("commit-tree", "-p", tip, "-m", "Kept by guard", "main:")
	r.Sh(`git update-ref --create-reflog GUARD_KEPT_HEAD ` + wrapper + `; guard install; git branch later; git branch -d later`)
	listed := r.Sh(recipe(t, "docs/recovery.md#tips-of-the-first-release", 1)[0])
	entry := regexp.MustCompile(`(?m)^(\S+) ` + wrapper + " " + tip + "$").FindStringSubmatch(listed)
	if entry == nil {
		t.Fatalf("%s is not in:\n%s", tip, listed)
	}
	r.Git("reflog", "delete", "--rewrite", entry[1])
	r.Git("gc", "-q", "--prune=now")
	r.Exits(1, "git", "cat-file", "-e", tip)
	r.Guard("restore", "later")
}

func TestRecipePurges(t *testing.T) {
	t.Parallel()
	// Each history leaves the tag "leak" on the commit with the secret, and the branch "clean" to replace main.
	for name, history := range map[string]string{
		"a secret on main": `
			add secret hunter2; git tag leak; add later work; git tag -m release v1
			git push -q origin main v1 main:topic main:gone main:refs/archive/old; git push -q origin :gone
			unmerged unpushed; git update-ref refs/archive/local unpushed; echo more >>later; git stash -q
			topic clean; git rebase -q --onto leak~ leak; on main`,
		"an archive": `
			git branch clean; topic; add secret hunter2; git tag leak
			git push -q origin t t:refs/archive/t; git push -q origin :t`,
		"a secret that only kept tips hold": `
			topic; add secret hunter2; git tag leak; git push -q origin t
			git reset -q --hard main; add other work; git push -q --force-with-lease origin t; git branch clean main`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := testrepos.New(t)
			server := w.Publish(w.Init("first"), "server.git")
			server.Guard("install", "--server", server.Dir)
			clone := w.Clone(server, "clone")
			clone.Guard("install")
			clone.Sh(history)
			commit, blob, clean := "commit="+string(clone.Tip("leak")), string(clone.Tip("leak:secret")), clone.Tip("clean")
			for _, r := range []*testrepos.Repo{server, clone} {
				r.Git(garbageCollection...)
				r.Git("cat-file", "-e", blob)
			}

			server.With(commit).Sh(recipe(t, "docs/purging.md#on-the-server", 1)[0])
			clone.Git("push", "-q", "origin", "clean:refs/heads/main")
			clone.With(commit).Sh(recipe(t, "docs/purging.md#in-each-clone", 1)[0])

			for _, r := range []*testrepos.Repo{server, clone} {
				r.Exits(1, "git", "cat-file", "-e", blob)
				r.Git("fsck", "--strict")
			}
			if got := server.Tip("HEAD"); got != clean || clone.Tip("clean") != clean {
				t.Errorf("the server is at %s, want the rebuilt branch %s at both ends", got, clean)
			}
			// Keeping must work again on the emptied reflog.
			clone.Sh(`git push -q origin clean; git push -q origin :clean`)
			for _, r := range []*testrepos.Repo{server, clone} {
				r.Restores(clean)
			}
		})
	}
}
