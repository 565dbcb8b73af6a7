package soak

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"guard.example/guard/testrepos"
)

// endless repeats a text for ever, and counts the bytes that were taken.
type endless struct {
	text  string
	taken int
}

func (e *endless) Read(p []byte) (int, error) {
	n := 0
	for n < len(p) {
		n += copy(p[n:], e.text[(e.taken+n)%len(e.text):])
	}
	e.taken += n
	return n, nil
}

func TestInputPastTheLimits(t *testing.T) {
	t.Parallel()
	w := testrepos.New(t)
	server := w.Publish(w.Init("first"), "server.git")
	tip := string(server.Tip("main"))
	deletion := tip + " " + strings.Repeat("0", len(tip)) + " refs/heads/"
	for name, tc := range map[string]struct {
		text, want string
		mostTaken  int
	}{
		"too many refs":   {deletion + "topic\n", "over the limit of 500000 refs", 80 << 20},
		"too many bytes":  {deletion + strings.Repeat("long", 10_000) + "\n", "or 96 MiB", 100 << 20},
		"too long a line": {"x", "over the limit of 128 KiB", 2 << 20},
	} {
		t.Run(name, func(t *testing.T) {
			// The hook would crash if it asked for more than 512 MiB.
			hook, input := server.With("GIT_DIR=.").Command("sh", "-c", "ulimit -d 524288; exec guard-receive"), &endless{text: tc.text}
			hook.Stdin = input
			start := time.Now()
			said, _ := hook.CombinedOutput() // The status says more than the error.
			if status := hook.ProcessState.ExitCode(); status != 2 || !strings.Contains(string(said), tc.want) || strings.Count(string(said), "\n") != 1 {
				t.Errorf("exit status %d: %.1000s\nwant 2 and one line with %q", status, said, tc.want)
			}
			if input.taken > tc.mostTaken {
				t.Errorf("the hook took %d bytes, want at most %d", input.taken, tc.mostTaken)
			}
			t.Logf("%s, maxrss %d", time.Since(start), hook.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
		})
	}
}
