package released

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"guard.example/guard/testrepos"
)

// commit is the release.
const commit = "88f746c8b2b5e7ebd29df97f5ea3e89d9d0fc3d5"

const consent = "--confirm-destructive"

func TestMain(m *testing.M) { testrepos.Main(m) }

// needHistory skips the test in a checkout that lacks the release, and in CI fails it.
func needHistory(t testing.TB) {
	t.Helper()
	if err := exec.Command("git", "cat-file", "-e", commit).Run(); err != nil {
		stop := t.Skipf
		if os.Getenv("CI") != "" {
			stop = t.Fatalf
		}
		stop("this checkout's history lacks the release, %s: %v", commit, err)
	}
}

// exportRelease writes the release's source tree into dir.
func exportRelease(dir string) error {
	export := exec.Command("sh", "-ec", `git archive "$1" | tar -x -C "$2"`, "sh", commit, dir)
	export.Dir = testrepos.Checkout()
	if out, err := export.CombinedOutput(); err != nil {
		return fmt.Errorf("git archive: %w\n%s", err, out)
	}
	return nil
}

// release returns the directory of the release's binaries.
func release(t testing.TB) string {
	t.Helper()
	needHistory(t)
	dir, err := buildRelease()
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

var buildRelease = sync.OnceValues(func() (string, error) {
	source, err := os.MkdirTemp("", "guard-release")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(source)
	if err := exportRelease(source); err != nil {
		return "", err
	}
	// This directory goes when the current binaries do. With -trimpath, Go's cache does not mind that source is new each time.
	dir := filepath.Join(testrepos.Binaries(), commit)
	return dir, testrepos.Build(dir, source, "-trimpath", "-buildvcs=false", "-ldflags=-s -w")
})

// machine is a directory of a world in which guard's binaries are installed.
type machine struct{ bin *testrepos.Repo }

// newMachine installs the binaries that are in from.
func newMachine(w *testrepos.World, name, from string) machine {
	w.T.Helper()
	m := machine{w.At(name)}
	m.replace(from)
	return m
}

// replace renames other binaries into place, as a package manager does.
func (m machine) replace(from string) {
	m.bin.T.Helper()
	m.bin.With("from=" + from).Sh(`for name in guard guard-receive; do install -m 755 "$from/$name" new; mv -f new $name; done`)
}

func (m machine) upgrade() { m.replace(testrepos.Binaries()) }

// path is the variable with which a shell finds this machine's guard, and no other of the tests'.
func (m machine) path() string {
	return "PATH=" + m.bin.Dir + string(filepath.ListSeparator) + os.Getenv("PATH")
}

// onRelease installs the release for all that is made in the world from now on.
func onRelease(w *testrepos.World) machine {
	w.T.Helper()
	m := newMachine(w, "bin", release(w.T))
	w.Env = w.Env.With(m.path())
	return m
}
