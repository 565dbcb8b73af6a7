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

func TestSlowWorkShowsProgress(t *testing.T) {
	t.Parallel()
	r := squashed(testrepos.New(t), "done")
	// This git holds the walk back until the test lets it go.
	r.Write("../slow/git", "#!/bin/sh\ncase $* in *rev-list*) until [ -e ../go ]; do sleep 0.1; done; esac\nexec "+testrepos.Need(t, "git")+` "$@"`)
	term := onTerminal(r.With("PATH="+r.Path("../slow")+":"+r.Env.Value("PATH")), "check").await("Checking 2 refs")
	r.Write("../go", "")
	if screen := term.finish("", 0); !strings.Contains(screen[strings.LastIndex(screen, "Checking"):], "\r\x1b[K") {
		t.Errorf("the progress line is not erased: %q", screen)
	}
}
