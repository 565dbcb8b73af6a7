package testrepos

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
)

// binaries is the directory into which Main has built guard.
var binaries string

// Main is the TestMain of a package that runs guard: it builds guard and guard-receive from this checkout, and runs the
// tests. If GUARD_TEST_BINARIES names a directory, all binaries have been built there already.
func Main(m *testing.M) {
	if binaries = os.Getenv("GUARD_TEST_BINARIES"); binaries != "" {
		m.Run()
		return
	}
	dir, err := os.MkdirTemp("", "guard-bin")
	if err == nil {
		defer os.RemoveAll(dir)
		err = os.Chmod(dir, 0o755) // Some tests run guard as another user.
	}
	if err == nil {
		err = Build(dir, Checkout(), "-ldflags=-s -w") // Debug information is most of the time that linking takes.
	}
	if err != nil {
		panic(err)
	}
	binaries = dir
	m.Run()
}

// Binaries returns the directory that holds guard and guard-receive.
func Binaries() string {
	if binaries == "" {
		return os.DevNull
	}
	return binaries
}

// NeedMCP puts guard-mcp among the Binaries. Main does not, since it is slow to link and few tests run it.
func NeedMCP(t testing.TB) {
	t.Helper()
	if err := buildMCP(); err != nil {
		t.Fatal(err)
	}
}

var buildMCP = sync.OnceValue(func() error {
	if _, err := os.Stat(filepath.Join(Binaries(), "guard-mcp")); err == nil {
		return nil
	}
	return build(Binaries(), Checkout(), "-ldflags=-s -w", "./cmd/guard-mcp")
})

// Build builds guard and guard-receive from a source tree into dir.
func Build(dir, source string, flags ...string) error {
	return build(dir, source, slices.Concat(flags, []string{"./cmd/guard", "./cmd/guard-receive"})...)
}

func build(dir, source string, args ...string) error {
	args = append([]string{"build", "-o", dir + "/"}, args...)
	cmd := exec.CommandContext(context.Background(), "go", args...)
	cmd.Dir, cmd.Env = source, append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, out)
	}
	return nil
}

// Checkout returns the top of the source tree. go test runs each package in its own directory.
func Checkout() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}

// Need returns the path of a program. Without the program the test is skipped, and in CI it fails.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil && os.Getenv("CI") != "" {
		t.Fatalf("%s is not installed", program)
	}
	if err != nil {
		t.Skipf("%s is not installed", program)
	}
	return path
}
