package snapshot_test

import (
	"strings"
	"testing"

	"guard.example/guard/testrepos"
)

// afterLoss returns a clone whose dir/notes has just been removed.
func afterLoss(t *testing.T) *testrepos.Repo {
	t.Helper()
	dev := testrepos.New(t).Init("dev")
	dev.Sh("mkdir dir ../outside; echo work >dir/notes")
	dev.Agent().Runs("rm -r dir")
	return dev
}

func TestRecoverFollowsNoLinkAndDeletesNothing(t *testing.T) {
	testrepos.AnyGit(t)
	t.Parallel()
	for _, obstacle := range []string{"ln -s ../outside dir", "ln -s .git dir", "echo mine >dir", "mkdir -p dir/notes", "mkdir dir; mkfifo dir/notes"} {
		t.Run(obstacle, func(t *testing.T) {
			t.Parallel()
			dev := afterLoss(t)
			dev.Sh(obstacle)
			const everything = "find . ../outside | sort"
			before := dev.Sh(everything)
			for _, paths := range [][]string{nil, {"dir/notes"}} {
				result := dev.Exits(1, "guard", append([]string{"recover", "--confirm-destructive"}, paths...)...)
				if !strings.Contains(result.Stdout, "is in the way") || !strings.Contains(result.Stderr, "--to DIR") || dev.Sh(everything) != before {
					t.Errorf("%+v", result)
				}
			}
		})
	}
}

func TestRecoverReplacesALinkAndNotItsTarget(t *testing.T) {
	testrepos.AnyGit(t)
	t.Parallel()
	for _, link := range []string{"ln -s ../../outside/file dir/notes", "ln ../outside/file dir/notes"} {
		dev := afterLoss(t)
		dev.Sh("echo theirs >../outside/file; mkdir dir; " + link + "; guard recover --confirm-destructive")
		if dev.Read("dir/notes") != "work\n" || dev.Read("../outside/file") != "theirs\n" {
			t.Errorf("after %s, the link's target was written", link)
		}
	}
}

func TestRecoverTrustsNoPathInTheStore(t *testing.T) {
	testrepos.AnyGit(t)
	t.Parallel()
	for _, path := range []string{"../outside/notes", ".git/hooks/pre-commit", "dir/../.GIT/x", "/notes"} {
		dev := afterLoss(t)
		dev.Sh(`sed -i 's|"dir/notes"|"` + path + `"|' "$HOME"/.local/state/guard/snapshots/*/2*`)
		for _, args := range [][]string{{"recover", "--confirm-destructive"}, {"recover", "--to", "../outside/to"}} {
			if result := dev.Try("guard", args...); result.Status == 0 || dev.Sh("grep -rlx work . ../outside || true") != "" {
				t.Errorf("with %s: %+v", path, result)
			}
		}
	}
}

func TestRecoverKeepsWhatItReplaces(t *testing.T) {
	t.Parallel()
	for name, hide := range map[string]string{
		"untracked":               "",
		"in an ignored directory": "echo dir/ >.gitignore",
		"hidden by a filter":      "git config filter.drop.clean 'echo nothing'; echo 'notes filter=drop' >.gitattributes; save filtered",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dev := afterLoss(t)
			dev.Sh("mkdir dir; echo later >dir/notes; " + hide)
			dev.Sh("guard recover --confirm-destructive; grep -qx work dir/notes")
			dev.Sh("guard recover --confirm-destructive dir/notes; grep -qx later dir/notes")
		})
	}
}

func TestRecoverLeavesWhatItCannotKeep(t *testing.T) {
	testrepos.AnyGit(t)
	t.Parallel()
	dev := afterLoss(t)
	dev.Sh("mkdir dir; truncate -s 33M dir/notes")
	if result := dev.Exits(1, "guard", "recover", "--confirm-destructive"); !strings.Contains(result.Stdout, "cannot be kept") || dev.Sh("wc -c <dir/notes") != "34603008" {
		t.Errorf("%+v", result)
	}
}

// An agent's sandbox lets it write neither the store nor .git.
func TestRecoverNeedsToWriteNothingButTheFiles(t *testing.T) {
	t.Parallel()
	dev := testrepos.New(t).Init("dev")
	dev.Sh("git config core.autocrlf true; add a 1; add b 1; add c 1; for f in a b c; do echo work $f >$f; done")
	agent := dev.Agent()
	agent.Runs("git checkout .")
	agent.Runs("echo seen >b")
	const gitDir = "find .git -type f -exec cksum {} + | sort"
	before := dev.Sh(gitDir)
	dev.Sh(`echo unseen >c; for lock in "$HOME"/.local/state/guard/snapshots/*/lock; do rm "$lock"; mkdir "$lock"; done`)
	dev.Exits(1, "guard", "recover", "--confirm-destructive")
	if got := dev.Sh("cat a b c"); got != "work a\nwork b\nunseen" || dev.Sh(gitDir) != before {
		t.Errorf("the files hold %q", got)
	}
}

func TestRecoverSeesALossThatNoHookHas(t *testing.T) {
	t.Parallel()
	dev := afterLoss(t)
	dev.Sh("echo second >app.txt")
	agent := dev.Agent()
	agent.Runs("true")
	const store = `find "$HOME/.local" -type f -exec cksum {} + | sort`
	before := dev.Sh("git checkout -q .; " + store)
	if dev.Guard("recover", "--dry-run"); dev.Sh(store) != before {
		t.Error("a dry run has written")
	}
	dev.Sh("guard recover --confirm-destructive; grep -qx second app.txt; test ! -e dir")
	if notice := agent.Runs("true"); notice != "" {
		t.Errorf("a loss that has been undone is told: %s", notice)
	}
}

func TestADamagedCopyIsNotWritten(t *testing.T) {
	testrepos.AnyGit(t)
	t.Parallel()
	dev := afterLoss(t)
	dev.Sh(`for blob in "$HOME"/.local/state/guard/snapshots/*/blobs/*; do echo torn >"$blob"; done`)
	if result := dev.Exits(3, "guard", "recover", "--confirm-destructive"); !strings.Contains(result.Stdout, "damaged") {
		t.Errorf("%+v", result)
	}
	dev.Sh("test ! -e dir/notes")
}

func TestAStoreThatCannotBeReadIsNotTakenForEmpty(t *testing.T) {
	testrepos.AnyGit(t)
	t.Parallel()
	dev := afterLoss(t)
	dev.Sh(`cd "$HOME/.local/state/guard"; rm -r snapshots; touch snapshots`)
	for _, command := range []string{"snapshots", "snapshots --all", "recover --dry-run", "recover --dry-run dir", "recover --dry-run --from x"} {
		if result := dev.Exits(3, "guard", strings.Fields(command)...); !strings.Contains(result.Stderr, "cannot read the snapshots") || result.Stdout != "" {
			t.Errorf("%s: %+v", command, result)
		}
	}
}

func TestACopyThatACrashHasTornIsMadeAgain(t *testing.T) {
	testrepos.AnyGit(t)
	t.Parallel()
	dev := testrepos.New(t).Init("dev")
	dev.Sh("echo untracked >a; echo staged >b; git add b; rm b; sleep 0.1")
	agent := dev.Agent()
	agent.Runs("true")
	dev.Sh(`truncate -s 0 "$HOME"/.local/state/guard/snapshots/*/blobs/*`)
	dev.Sh(agent.Runs("git reset --hard; git clean -f").Commands() + "grep -qx untracked a; grep -qx staged b")
}
