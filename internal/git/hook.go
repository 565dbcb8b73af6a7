package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"guard.example/guard/proof"
)

// RunHook runs a hook of a bare repository as receive-pack would. git hook run takes no input before 2.40.
func (g Git) RunHook(ctx context.Context, event string, input []byte) error {
	// Gitea's hooks leave $0 and GIT_DIR unquoted, so both stay relative as they are in a push.
	g = g.With("GIT_DIR=.")
	path, err := g.Run(ctx, "rev-parse", "--git-path", "hooks/"+event)
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, path)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.WaitDelay = g.Dir, g.Env, bytes.NewReader(input), pipeTimeout
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("the %s hook failed: %s", event, cmp.Or((&Error{Stderr: stderr.String()}).Cause(), err.Error()))
	}
	return nil
}

// Shell runs a command line on the given input, as a coding agent's harness runs a hook.
func (g Git) Shell(ctx context.Context, command, input string) (Output, error) {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	var stdout, stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.WaitDelay = g.Dir, g.Env, pipeTimeout
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &stdout, &stderr
	err := cmd.Run()
	return Output{Stdout: stdout.Bytes(), Stderr: stderr.Bytes()}, cmp.Or(ctx.Err(), err)
}

// ParsesAsShell reports whether the shell that runs guard's hooks can parse a script. It runs none of it.
func ParsesAsShell(script string) bool {
	cmd := exec.Command("/bin/sh", "-n")
	cmd.Stdin = strings.NewReader(script)
	return cmd.Run() == nil
}

// WithoutHooks returns a Git that runs no hook for the event, but for the config hook whose key of events is spared.
// git 2.54 has config hooks, and no switch for a whole event, so each is switched off by its name.
func (g Git) WithoutHooks(config Config, event, spared string) Git {
	g = g.Configured("core.hooksPath=" + os.DevNull)
	for _, s := range config {
		name, isEvent := strings.CutSuffix(s.Key, ".event")
		if isEvent && strings.HasPrefix(name, "hook.") && s.Value == event && s.Key != spared {
			g = g.Configured(name + ".enabled=false")
		}
	}
	return g
}

// CommonDirOfHook returns the common git directory of the repository that runs a hook. Like the shims, it starts no git.
func (g Git) CommonDirOfHook() string {
	dir := cmp.Or(g.Env.Value("GIT_COMMON_DIR"), g.Env.Value("GIT_DIR"), ".git")
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(g.Dir, dir)
	}
	if _, err := os.Stat(filepath.Join(dir, "commondir")); err == nil {
		return filepath.Join(dir, "..", "..")
	}
	return dir
}

// Whole reports whether the repository is plainly not shallow, and if so returns a Git that is held to that: it would
// fail at the edge of a shallow clone, and never pass that for a root.
func (g Git) Whole() (_ Git, isWhole bool) {
	dir := g.CommonDirOfHook() // Outside a hook that may be no git directory.
	_, noHead := os.Stat(filepath.Join(dir, string(Head)))
	_, noEdge := os.Lstat(filepath.Join(dir, "shallow"))
	if noHead != nil || !errors.Is(noEdge, fs.ErrNotExist) || g.Env.Value("GIT_SHALLOW_FILE") != "" {
		return g, false
	}
	return g.With("GIT_SHALLOW_FILE=/dev/null/none"), true
}

// ResolveInHook is Resolve for a hook that older git runs once for each ref. It starts no git for a single ref that
// the files show.
func (g Git) ResolveInHook(ctx context.Context, names ...proof.RefName) (map[proof.RefName]proof.Ref, error) {
	if len(names) == 1 {
		if id, known := g.ValueInFiles(names[0]); known {
			return ByName([]proof.Ref{{Name: names[0], ID: id}}), nil
		}
	}
	return g.Resolve(ctx, names...)
}

// PlainlyHolds reports, in a hook and without starting git, whether a branch, tag or archive of exactly this spelling is
// at the id and is not symbolic. False means only that git must be asked.
func (g Git) PlainlyHolds(name proof.RefName, id proof.ID) bool {
	if !name.HoldsWork() || !isPlainName(name) || foldsCase(g.CommonDirOfHook()) {
		return false
	}
	value, known := g.ValueInFiles(name)
	return known && id != "" && value == id
}

// ValueInFiles returns, in a hook, the value of a ref, or zero if it is gone. That of a symbolic ref is not known.
func (g Git) ValueInFiles(name proof.RefName) (_ proof.ID, known bool) {
	commonDir := g.CommonDirOfHook()
	// Where the config puts refs elsewhere, refs/heads is a stub. The variable leaves the old files in place.
	heads, err := os.Stat(filepath.Join(commonDir, string(proof.Branch)))
	if err != nil || !heads.IsDir() || g.Env.Value(backendVariable) != "" {
		return "", false
	}
	id, target, known := refFiles(commonDir).read(name)
	return id, known && target == ""
}
