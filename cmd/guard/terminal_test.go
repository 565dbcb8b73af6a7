package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/creack/pty"

	"guard.example/guard/testrepos"
)

// terminal is guard running on a pseudo-terminal of 80 columns.
type terminal struct {
	t      testing.TB
	cmd    *exec.Cmd
	tty    *os.File
	screen bytes.Buffer
}

func onTerminal(r *testrepos.Repo, args ...string) *terminal {
	r.T.Helper()
	term := &terminal{t: r.T, cmd: r.Command("guard", args...)}
	var err error
	if term.tty, err = pty.StartWithSize(term.cmd, &pty.Winsize{Rows: 24, Cols: 80}); err != nil {
		r.T.Fatal(err)
	}
	r.T.Cleanup(func() { _ = term.tty.Close() })
	return term
}

func (term *terminal) read() bool {
	chunk := make([]byte, 4096)
	n, err := term.tty.Read(chunk)
	term.screen.Write(chunk[:n])
	return err == nil
}

func (term *terminal) await(text string) *terminal {
	term.t.Helper()
	for !strings.Contains(term.screen.String(), text) {
		if !term.read() {
			term.t.Fatalf("guard ended without %q:\n%s", text, &term.screen)
		}
	}
	return term
}

// finish types the keys, and returns the screen once guard has ended with the given status.
func (term *terminal) finish(keys string, status int) string {
	term.t.Helper()
	if _, err := term.tty.WriteString(keys); err != nil && keys != "" {
		term.t.Fatal(err)
	}
	for term.read() {
		continue
	}
	if err := term.cmd.Wait(); term.cmd.ProcessState.ExitCode() != status {
		term.t.Fatalf("%v, want exit status %d:\n%s", err, status, &term.screen)
	}
	return strings.ReplaceAll(term.screen.String(), "\r\n", "\n")
}

const prompt = "[y/N] "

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

func TestOnlyYesIsConsent(t *testing.T) {
	t.Parallel()
	r := squashed(testrepos.New(t), "done")
	before := r.Refs()
	const ctrlC, ctrlD = "\x03", "\x04"
	for keys, status := range map[string]int{"n\n": 2, "\n": 2, "yellow\n": 2, ctrlD: 2, "y" + ctrlD + ctrlD: 2, ctrlC: 3} {
		screen := onTerminal(r, "prune").await("Delete 1 branch? "+prompt).finish(keys, status)
		if !strings.Contains(screen, "nothing was changed") || r.Refs() != before {
			t.Errorf("after %q:\n%s", keys, screen)
		}
	}
	screen := onTerminal(r, "prune").await(prompt).finish("y\n", 0)
	if !strings.Contains(screen, "landed in main as "+r.Tip("main").Short()) || r.Tip("done") != "" {
		t.Error(screen)
	}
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

func TestAColleaguesPushAtThePromptSurvives(t *testing.T) {
	t.Parallel()
	w := testrepos.New(t)
	src := w.Init("src")
	src.Sh("unmerged")
	remote := w.Publish(src, "remote.git")
	clone, colleague := w.Clone(remote, "dev"), w.Clone(remote, "colleague")
	clone.Sh("on t; amend t.txt better")
	term := onTerminal(clone, "push").await(prompt)
	colleague.Sh("on t; add theirs x; git push -q")
	if screen := term.finish("y\n", 1); remote.Tip("t") != colleague.Tip("t") {
		t.Errorf("the colleague's commit is gone:\n%s", screen)
	}
}

func TestTablesFitATerminalAndArePlainInAPipe(t *testing.T) {
	t.Parallel()
	long := "feature/" + strings.Repeat("long-", 20) + "name"
	r := squashed(testrepos.New(t), "done").Guarded()
	r.Sh("git branch " + long + "; unmerged; git branch -D done")
	colour := regexp.MustCompile("\x1b\\[[0-9]*m")
	for command, column := range map[string]string{"check": "PROOF", "log": "TIP"} {
		coloured, plain := onTerminal(r, command).finish("", 0), onTerminal(r.With("NO_COLOR=1"), command).finish("", 0)
		if coloured == plain || colour.ReplaceAllString(coloured, "") != plain {
			t.Errorf("with colour:\n%s\nwithout:\n%s", coloured, plain)
		}
		at := strings.Index(plain, column)
		for line := range strings.Lines(plain) {
			if runes := []rune(line); utf8.RuneCountInString(line) > 81 || runes[at-1] != ' ' {
				t.Errorf("guard %s has a line that is too long or out of line:\n%s", command, plain)
			}
		}
	}
	if piped := r.Guard("check"); !strings.Contains(piped, long+"\tancestor\t") || strings.ContainsAny(piped, "\x1b…") || strings.Contains(piped, "PROOF") {
		t.Error(piped)
	}
}

func TestAPlanShowsWholeNames(t *testing.T) {
	t.Parallel()
	long := "feature/" + strings.Repeat("long-", 20) + "name"
	r := squashed(testrepos.New(t), "done")
	r.Sh("git branch " + long)
	for _, shown := range []string{onTerminal(r, "prune").finish("n\n", 2), onTerminal(r, "drop", "--dry-run", "**").finish("", 0)} {
		if !strings.Contains(shown, long) {
			t.Errorf("a name is cut:\n%s", shown)
		}
	}
}

func TestSlowWorkShowsProgress(t *testing.T) {
	t.Parallel()
	r := squashed(testrepos.New(t), "done")
	// This git holds the history back until the test lets it go.
	r.Write("../slow/git", "#!/bin/sh\ncase $* in *cat-file*) until [ -e ../go ]; do sleep 0.1; done; esac\nexec "+testrepos.Need(t, "git")+` "$@"`)
	term := onTerminal(r.With("PATH="+r.Path("../slow")+":"+r.Env.Value("PATH")), "check").await("Checking 2 refs")
	r.Write("../go", "")
	if screen := term.finish("", 0); !strings.Contains(screen[strings.LastIndex(screen, "Checking"):], "\r\x1b[K") {
		t.Errorf("the progress line is not erased: %q", screen)
	}
}

func TestAskingARemoteLeavesTheTerminalToItsPrompt(t *testing.T) {
	t.Parallel()
	w := testrepos.New(t)
	src := w.Init("src")
	src.Sh("unmerged")
	server := w.Publish(src, "server.git")
	r := w.Clone(server, "clone")
	r.Sh(`git branch t origin/t; git remote set-url origin "host:$(git remote get-url origin)"
		cat >.git/ssh <<-'END'
			#!/bin/sh
			printf 'Password: ' >/dev/tty; read -r password </dev/tty
			[ "$password" = right ] && exec sh -c "git ${2#git-}"
		END
		chmod +x .git/ssh`)
	r = r.With("GIT_SSH="+r.Dir+"/.git/ssh", "GIT_SSH_VARIANT=simple", "NO_COLOR=1")

	screen := onTerminal(r, "drop", "t", "--dry-run").await("Password: ").finish("right\n", 0)
	if !strings.Contains(screen, "Asking origin...\nPassword: right\n") || !strings.Contains(screen, "retained") {
		t.Errorf("with the right password:\n%s", screen)
	}
	screen = onTerminal(r, "drop", "t").await("Password: ").finish("wrong\ny\n", 0)
	if strings.Count(screen, "Could not ask origin") != 1 || !strings.Contains(screen, "Archive and delete 1 branch? ") || r.Tip("refs/archive/t") != src.Tip("t") {
		t.Errorf("with a wrong password:\n%s", screen)
	}
}

func TestDropSeesWhatChangedWhileItAsked(t *testing.T) {
	t.Parallel()
	r := testrepos.New(t).Init("src")
	r.Sh("guard install; for name in held moved used taken; do unmerged $name; done; git tag holder held")
	held, taken := r.Tip("held"), r.Tip("taken")
	term := onTerminal(r, "drop", "--older-than", "0s", "*").await("Delete 4 branches older than 0 seconds, after archiving 3? " + prompt)
	r.Sh("git tag -d holder; git update-ref refs/archive/taken main; on moved; add more work; on used")
	term.finish("y\n", 0)
	wantBranches(r, "main moved used")
	want := fmt.Sprintf("held %s taken %s taken-2 %s", held, r.Tip("main"), taken)
	if got := r.Sh("git for-each-ref --format='%(refname:lstrip=2) %(objectname)' refs/archive | xargs"); got != want {
		t.Errorf("the archives are %s, want %s", got, want)
	}
}
