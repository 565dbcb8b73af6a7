package harness

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"guard.example/guard/internal/git"
)

func TestStateDir(t *testing.T) {
	for want, env := range map[string]git.Env{
		"/state/guard":             {"HOME=/home", "XDG_STATE_HOME=/state"},
		"/home/.local/state/guard": {"HOME=/home", "XDG_STATE_HOME=relative"},
		"":                         {"HOME="},
	} {
		if got, err := StateDir(env); got != want || (err != nil) != (want == "") {
			t.Errorf("StateDir(%q) = %q, %v; want %q", env, got, err, want)
		}
	}
}

func TestLastCall(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "guard")
	for range 2 {
		if err := Claude.NoteCall(dir); err != nil {
			t.Fatal(err)
		}
		if last, err := Claude.LastCall(dir); err != nil || time.Since(last) > time.Hour {
			t.Fatalf("the last call is %v, %v", last, err)
		}
		if err := os.Chtimes(Claude.callFile(dir), time.Time{}, time.Unix(1, 0)); err != nil {
			t.Fatal(err)
		}
	}
	if last, err := Codex.LastCall(dir); err != nil || !last.IsZero() {
		t.Errorf("a harness that never called did so at %v, %v", last, err)
	}
	if info, err := os.Stat(dir); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the state directory is not private: %v, %v", info, err)
	}
}
