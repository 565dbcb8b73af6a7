// Package git is the only place that starts git. It knows git's plumbing and its quirks, and no policy.
// It starts every other process too, such as a hook or a shell.
package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

// ErrNotFound means that there is no git to run.
var ErrNotFound = errors.New("no git on PATH")

// Git is a way to run git: which binary, where, and with what environment. Its methods return changed copies.
type Git struct {
	// Path is the binary. If empty, it is looked up on the PATH of Env.
	Path string
	// Dir is the working directory. If empty, it is guard's own.
	Dir string
	Env Env

	config   []string
	detached bool
	user     *syscall.Credential
}

// In returns a Git that runs in dir and finds its repository from there, whatever the environment named.
func (g Git) In(dir string) Git {
	g.Dir = dir
	g.Env = g.Env.Without(repositoryVariables...)
	return g
}

// With returns a Git with more variables, each written NAME=VALUE.
func (g Git) With(variables ...string) Git {
	g.Env = g.Env.With(variables...)
	return g
}

// Configured returns a Git with more settings, each written KEY=VALUE as for git -c.
func (g Git) Configured(settings ...string) Git {
	g.config = slices.Concat(g.config, settings)
	return g
}

// withSetting is Configured for a key that may hold an equals sign or a password, as one with a URL in it may.
func (g Git) withSetting(key, value string) Git {
	n, _ := strconv.Atoi(g.Env.Value("GIT_CONFIG_COUNT")) // Usually it is not set.
	return g.With(
		fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", n, key),
		fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", n, value),
		fmt.Sprintf("GIT_CONFIG_COUNT=%d", n+1),
	)
}

// Unattended returns a Git that fails where it would prompt on the terminal for a password, a passphrase or a host key.
// Credential helpers and the user's askpass program still answer, which credential.interactive=false would prevent.
func (g Git) Unattended() Git {
	g.detached = true // ssh prompts on the controlling terminal, whatever its standard input is.
	if g.Env.Value("SSH_ASKPASS") == "" {
		g = g.With("SSH_ASKPASS_REQUIRE=never") // Without a terminal, ssh would open a dialog of its own choice.
	}
	return g.With("GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never")
}

// Offline returns a Git that reaches no other repository, not even for what a partial clone lacks.
// It works on every git, but a command may then fail at a missing object.
func (g Git) Offline() Git { return g.With("GIT_ALLOW_PROTOCOL=none") }

// WithoutLazyFetch returns a Git for which an object that a partial clone lacks is simply missing. An older git asks
// the remote for it all the same, so this only saves time. Use Offline where no connection may be made.
func (g Git) WithoutLazyFetch() Git { return g.With("GIT_NO_LAZY_FETCH=1") }

// Output is what a run of git wrote.
type Output struct {
	Stdout, Stderr []byte
}

// Run runs git and returns its standard output without the final newline.
func (g Git) Run(ctx context.Context, args ...string) (string, error) {
	out, err := g.Feed(ctx, nil, args...)
	return strings.TrimSuffix(string(out.Stdout), "\n"), err
}

// Feed runs git on the given input. It returns the output even if git fails.
func (g Git) Feed(ctx context.Context, input []byte, args ...string) (Output, error) {
	cmd, err := g.command(ctx, args)
	if err != nil {
		return Output{}, err
	}
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if len(input) > 0 {
		cmd.Stdin = bytes.NewReader(input)
	}
	err = failure(ctx, args, cmd.Run(), &stderr)
	return Output{Stdout: stdout.Bytes(), Stderr: stderr.Bytes()}, err
}

// together runs independent steps side by side, since most gits take longer to start than to answer. It waits for all,
// and returns the error that running them in order would have.
func together(ctx context.Context, steps ...func(context.Context) error) error {
	errs := make([]error, len(steps))
	var running sync.WaitGroup
	for i, step := range steps {
		running.Go(func() { errs[i] = step(ctx) })
	}
	running.Wait()
	return cmp.Or(errs...)
}

// pipeTimeout is how long git's children, such as an ssh control master, may hold its pipes after it ends.
const pipeTimeout = time.Second

func (g Git) command(ctx context.Context, args []string) (*exec.Cmd, error) {
	path := g.Path
	if path == "" {
		if path = g.Env.LookPath("git"); path == "" {
			return nil, ErrNotFound
		}
	}
	// Before 2.42, core.useReplaceRefs overrules GIT_NO_REPLACE_OBJECTS.
	argv := []string{"-c", "core.useReplaceRefs=false"}
	for _, setting := range g.config {
		argv = append(argv, "-c", setting)
	}
	cmd := exec.CommandContext(ctx, path, append(argv, args...)...)
	cmd.Dir = g.Dir
	// GIT_CONFIG makes git config read and write a file that no other command looks at.
	cmd.Env = g.Env.Without("GIT_CONFIG").With(
		"GIT_NO_REPLACE_OBJECTS=1",
		"GIT_GRAFT_FILE=/dev/null/none", // The only way to turn grafts off is to name a missing file.
		"LC_ALL=C",                      // A held lock shows only in git's words.
	)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: g.detached, Credential: g.user}
	// On SIGTERM git removes its lock files and restores the terminal.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = pipeTimeout
	return cmd, nil
}

func failure(ctx context.Context, args []string, err error, stderr *bytes.Buffer) error {
	var exit *exec.ExitError
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.As(err, &exit):
		if !exit.Exited() {
			fmt.Fprintf(stderr, "\n%s\n", exit) // A git that is killed cannot say why.
		}
		return &Error{Command: args[0], Status: exit.ExitCode(), Stderr: stderr.String()}
	default:
		return fmt.Errorf("cannot run git %s: %w", args[0], err)
	}
}
