package keep_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"guard.example/guard/testrepos"
)

const sound = "git gc -q --prune=now; git fsck --no-dangling --no-progress"

// lender returns a bare repository whose main has a large file and has squashed the branch done, which v1 tags.
func lender(w *testrepos.World) *testrepos.Repo {
	src := w.Init("src")
	src.Sh("head -c 1000000 /dev/urandom >large; save large; for i in $(seq 20); do add count $i; done\n" +
		"topic done; add a 1; add a 2; git tag -am notes v1; squash done")
	r := w.Publish(src, "lender.git")
	r.Sh("git config uploadpack.allowFilter true; git -c gc.writeCommitGraph=false gc -q") // fsck rejects a borrowed graph in a shallow clone.
	return r
}

func TestTipsOutliveTheLendersCopy(t *testing.T) {
	t.Parallel()
	for _, how := range []string{"--shared", "--no-local --reference ../lender.git", "--shared --bare"} {
		t.Run(how, func(t *testing.T) {
			t.Parallel()
			w := testrepos.New(t)
			from, r := lender(w).Guarded(), w.At("dev")
			tip, tag := from.Tip("done"), from.Tip("v1")
			// The lender keeps the same tips, so it has the same objects of guard's to lend, until those expire.
			r.Sh("git clone -q " + how + " ../lender.git .")
			from.Sh("git tag -d v1; git branch -D done")
			r.Guarded().Sh(fmt.Sprintf("git branch -f done %s; git tag -d v1; git branch -D done; git gc -q --prune=now", tip))
			gcAfter(from, 31)
			from.Exits(1, "git", "cat-file", "-e", string(tip))
			r.Sh("git update-ref -d refs/remotes/origin/done; " + sound)
			size := r.Sh(`du -sk "$(git rev-parse --git-path objects)" | cut -f1`)
			if kib, _ := strconv.Atoi(size); kib > 500 {
				t.Errorf("the objects take %s KiB, so main's history was copied", size)
			}
			r.Guard("restore", "done", "--dry-run")
			r.Exits(1, "git", "cat-file", "-e", string(tip))
			restores(r, "refs/heads/done", tip, "done")
			restores(r, "refs/tags/v1", tag, "v1")
			r.Sh(sound)
		})
	}
}

func TestOwnCommitsOnABorrowedBranchAreKept(t *testing.T) {
	t.Parallel()
	w := testrepos.New(t)
	from, r := lender(w), w.At("dev")
	r.Sh("git clone -q --shared --no-tags ../lender.git .; guard install; on done; add b mine")
	mine := r.Tip("done")
	r.Sh("on main; git branch -f done main; git branch -D done; git reflog expire --expire=now HEAD")
	from.Sh("git tag -d v1; git branch -D done; git gc -q --prune=now")
	r.Sh("git fetch -q --prune; " + sound)
	if got := restores(r, "refs/heads/done", r.Tip("main"), "done"); fmt.Sprint(got.Others) != fmt.Sprintf("[{%s 3}]", mine) {
		t.Errorf("%+v", got)
	}
	r.Restores(mine)
}

func TestACopyRestsOnTheDefaultBranchAlone(t *testing.T) {
	t.Parallel()
	for name, copiesAll := range map[string]bool{"trunk": false, "unusual": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := testrepos.New(t)
			src := w.Init("src")
			src.Sh("head -c 1000000 /dev/urandom >large; save large; for i in $(seq 20); do git commit -q --allow-empty -m $i; done\n" +
				"git branch -m " + name + "; topic; for i in $(seq 22); do git commit -q --allow-empty -m t$i; done; on " + name)
			r := w.At("dev")
			r.Sh("git clone -q --shared ../src .; git remote set-head origin -d; guard install; on t; git branch old; git branch -d old")
			tip := r.Tip("t")
			r.Sh("on " + name + "; git branch -f t; git branch -rD origin/t; git reflog expire --expire=now HEAD t")
			src.Sh("git branch -D t; git reflog expire --expire=now --all; git gc -q --prune=now")
			if kib, _ := strconv.Atoi(r.Sh("du -sk .git/objects | cut -f1")); kib > 500 != copiesAll {
				t.Errorf("the objects take %d KiB", kib)
			}
			restores(r, "refs/heads/old", tip, "old")
		})
	}
}

func TestALenderThatRewindsMainUpsetsNothing(t *testing.T) {
	t.Parallel()
	for commits, survives := range map[int]bool{5: true, 22: false} {
		t.Run(fmt.Sprint(commits), func(t *testing.T) {
			t.Parallel()
			w := testrepos.New(t)
			from, r := lender(w), w.At("dev")
			tip := from.Tip("main")
			r.Sh("git clone -q --shared --no-tags ../lender.git .; guard install; git branch merged; git branch -d merged")
			from.Sh(fmt.Sprintf("git tag -d v1; git branch -D done; git update-ref refs/heads/main main~%d", commits))
			r.Sh("git fetch -q --prune; git reset -q --hard origin/main; git reflog expire --expire=now HEAD main origin/main origin/HEAD")
			from.Sh("git gc -q --prune=now")
			r.Sh(sound)
			if survives {
				restores(r, "refs/heads/merged", tip, "merged")
			} else if said := r.Exits(3, "guard", "restore", "merged").Stderr; !strings.Contains(said, "has expired") {
				t.Error(said)
			}
		})
	}
}

func TestKeptTipsUpsetNoKindOfClone(t *testing.T) {
	t.Parallel()
	for _, how := range []string{"--depth 1", "--filter=blob:none", "--filter=tree:0", "--reference ../lender.git --depth 2", "--reference ../lender.git --filter=blob:none"} {
		t.Run(how, func(t *testing.T) {
			t.Parallel()
			w := testrepos.New(t)
			// Older git reads freed memory in some walks of a partial clone. This makes that fail every time.
			w.Env = w.Env.With("GLIBC_TUNABLES=glibc.malloc.perturb=165:glibc.malloc.tcache_count=0")
			from, r := lender(w), w.At("dev")
			r.Sh("git clone -q --no-tags --no-single-branch " + how + " file://" + from.Dir + " .; guard install")
			tip := r.Tip("origin/done")
			r.Sh("git branch -q done origin/done; git branch -D done; git branch -rD origin/done; " + sound)
			restores(r, "refs/heads/done", tip, "done")
			r.Sh(sound + "; git branch -f done main; git branch -D done")
			gcAfter(r, 31)
			r.Sh(sound)
			r.Restores(squashAndDelete(r, "next"))
		})
	}
}
