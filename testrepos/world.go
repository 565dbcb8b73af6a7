// Package testrepos builds real repositories, remotes and a real Gitea for tests. It ships in no binary.
//
// Tests use the git that is first on PATH. GIT_DEFAULT_HASH and GIT_DEFAULT_REF_FORMAT are passed on to it.
package testrepos

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"guard.example/guard/internal/git"
)

// World is a temporary directory with its own HOME and git config, and guard's binaries on its PATH.
type World struct {
	T   testing.TB
	Dir string
	Env git.Env
}

const globalConfig = `[user]
	name = Dev
	email = dev@example.com
[init]
	defaultBranch = main
[advice]
	detachedHead = false
[gc]
	auto = 0
[maintenance]
	auto = false
`

// New returns an empty world that is removed when the test ends.
func New(t testing.TB) *World {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	w := &World{T: t, Dir: dir, Env: Environment(dir)}
	w.At("home").Write(".gitconfig", globalConfig)
	return w
}

// Environment returns the variables of a world in dir. Its HOME is dir/home.
func Environment(dir string) git.Env {
	env := git.Env{
		"PATH=" + Binaries() + string(filepath.ListSeparator) + os.Getenv("PATH"),
		"HOME=" + filepath.Join(dir, "home"),
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_CEILING_DIRECTORIES=" + filepath.Dir(dir),
		"GIT_EDITOR=true",
	}
	for _, name := range []string{"GIT_DEFAULT_HASH", "GIT_DEFAULT_REF_FORMAT", "TMPDIR"} {
		if value := os.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// At returns a directory of the world, and makes it if need be. It need not be a repository.
func (w *World) At(name string) *Repo {
	w.T.Helper()
	r := &Repo{T: w.T, Dir: filepath.Join(w.Dir, name), Env: w.Env}
	if err := os.MkdirAll(r.Dir, 0o755); err != nil {
		w.T.Fatal(err)
	}
	return r
}

// Init returns a new repository whose main has one commit, with 40 numbered lines in app.txt.
func (w *World) Init(name string) *Repo {
	w.T.Helper()
	r := w.At(name)
	r.Sh(`git init -q; seq -f 'line %g' 40 >app.txt; git add .; git commit -qm base`)
	return r
}

// Publish returns a bare copy of a repository, with no remote of its own and with main as its default branch.
func (w *World) Publish(from *Repo, name string) *Repo {
	w.T.Helper()
	r := w.At(name)
	r.Git("clone", "-q", "--mirror", from.Dir, ".")
	r.Sh(`git config --remove-section remote.origin; git symbolic-ref HEAD refs/heads/main; git config receive.advertisePushOptions true`)
	return r
}

// Clone returns a clone of a repository.
func (w *World) Clone(from *Repo, name string) *Repo {
	w.T.Helper()
	r := w.At(name)
	r.Git("clone", "-q", from.Dir, ".")
	return r
}

// GitAtLeast reports whether the git under test is the given release or a later one.
func (w *World) GitAtLeast(release git.Version) bool {
	w.T.Helper()
	have, err := git.Git{Env: w.Env}.Version(w.T.Context())
	if err != nil {
		w.T.Fatal(err)
	}
	return have.AtLeast(release)
}

// Result is how a program ended.
type Result struct {
	Status         int
	Stdout, Stderr string
}

// Output returns all that the program printed.
func (r Result) Output() string { return r.Stdout + r.Stderr }

// hang is how long a program may run before the test takes it for hung. A Gitea runs for as long as its test.
const hang = 25 * time.Minute

// Command returns a program that would run in the repository, found on the repository's own PATH.
func (r *Repo) Command(program string, args ...string) *exec.Cmd {
	// Not the test's context, which ends before its clean-ups run.
	ctx, cancel := context.WithTimeout(context.Background(), hang)
	r.T.Cleanup(cancel)
	if !strings.Contains(program, "/") {
		for _, dir := range filepath.SplitList(r.Env.Value("PATH")) {
			if found, err := exec.LookPath(filepath.Join(dir, program)); err == nil {
				program = found
				break
			}
		}
	}
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = r.Dir, r.Env
	return cmd
}

// Feed runs a program on the given input. Any exit status is a result, and a death by signal is -1.
func (r *Repo) Feed(input, program string, args ...string) Result {
	r.T.Helper()
	cmd := r.Command(program, args...)
	var stdout, stderr bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &stdout, &stderr
	var exit *exec.ExitError
	if err := cmd.Run(); err != nil && !errors.As(err, &exit) {
		r.T.Fatalf("%s: %v", cmd, err)
	}
	return Result{Status: cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()}
}
