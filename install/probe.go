package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/probe"
	"guard.example/guard/internal/shim"
)

// outcome is what came of a probe.
type outcome struct {
	// answered says that guard saw the probe, and refused that git did not go on.
	answered, refused bool
	stderr            string
}

func (o outcome) covered() bool { return o.answered && o.refused }

// checkHook has git run a hook on a probe. What is in the hook's file or setting counts only to explain a failure.
func checkHook(ctx context.Context, repo *git.Repo, hook shim.Hook, folder, repair string) (*Gap, error) {
	// git runs every hook of an event even after one has refused, so try first without the user's own.
	if alone, ok := onlyGuard(repo, hook); ok {
		if o, err := sendProbe(ctx, alone, hook); err != nil || o.covered() {
			return nil, err
		}
	}
	path := filepath.Join(folder, hook.Event())
	// Older git waits for ever after failing to start pre-push, as it does for a folder or a file saved with CRLF.
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return &Gap{Problem: path + " is a folder", Repair: "move it away, and run " + repair}, nil
	}
	if interpreter := missingInterpreter(path); interpreter != "" {
		return &Gap{Problem: fmt.Sprintf("%s cannot start: there is no %q", path, interpreter), Repair: repair}, nil
	}
	o, err := sendProbe(ctx, repo, hook)
	if err != nil || o.covered() {
		return nil, err
	}
	return diagnose(repo, hook, path, o, repair)
}

// onlyGuard returns the repository with no hook but guard's config hook, if it has one.
func onlyGuard(repo *git.Repo, hook shim.Hook) (*git.Repo, bool) {
	own, alone := hookKey(hook, "event"), *repo
	alone.Git = repo.Configured("core.hooksPath=" + os.DevNull)
	for _, s := range repo.Config {
		if name, isEvent := strings.CutSuffix(s.Key, ".event"); isEvent && strings.HasPrefix(name, "hook.") && s.Value == hook.Event() && s.Key != own {
			alone.Git = alone.Configured(name + ".enabled=false")
		}
	}
	return &alone, repo.Release.AtLeast(git.ConfigHooks) && hasConfigHook(repo.Config, hook)
}

// patience ends the wait for a server, or for a hook that hangs.
const patience = 2 * time.Minute

var errNoAnswer = errors.New("no answer in " + patience.String())

func sendProbe(ctx context.Context, repo *git.Repo, hook shim.Hook) (outcome, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errNoAnswer)
	defer cancel()
	g, p := repo.Unattended(), probe.New() // Somebody else's hook may ask a question on the terminal.
	var out git.Output
	var refused bool
	var err error
	switch hook {
	case shim.PrePush:
		// A dry run calls the hook and sends nothing, so the repository can stand in for a remote.
		// The variable overrules every protocol setting.
		out, err = pushProbe(ctx, g.With("GIT_ALLOW_PROTOCOL=file"), p, "--dry-run", repo.CommonDir)
		refused = !strings.Contains(string(out.Stdout), "\t:"+string(p.Ref())) && strings.Contains(string(out.Stderr), "failed to push some refs")
	case shim.PreReceive:
		out, err = receiveProbe(ctx, g, repo.Hash, p)
		refused = strings.Contains(string(out.Stdout), preReceiveDeclined)
		if abortedByHook.Match(out.Stderr) {
			err = nil // The probe got past this hook, and receive-pack died when the next one refused it.
		}
	default:
		out, err = g.Feed(ctx, nil, "update-ref", "-d", string(p.Ref()))
		refused = err != nil && abortedByHook.Match(out.Stderr)
	}
	if err != nil && !refused {
		return outcome{}, fmt.Errorf("cannot try the %s hook in %s: %w", hook.Event(), g.Dir, err)
	}
	return outcome{answered: answers(out, p, hook) > 0, refused: refused, stderr: string(out.Stderr)}, nil
}

const preReceiveDeclined = "pre-receive hook declined"

// abortedByHook matches git's words for a veto, which have changed between releases.
var abortedByHook = regexp.MustCompile(`aborted by (the reference-transaction )?hook`)

// answers counts guard's answers. A hook manager may pass them on to either stream.
func answers(out git.Output, p probe.Probe, hook shim.Hook) int {
	return strings.Count(string(out.Stdout)+string(out.Stderr), "guard: "+p.Answer(hook))
}

// pushProbe pushes the probe and nothing else, whatever the user's config adds to a push.
func pushProbe(ctx context.Context, g git.Git, p probe.Probe, option, remote string) (git.Output, error) {
	return g.Configured("push.pushOption=", "push.negotiate=false").Feed(ctx, nil,
		"push", "--porcelain", "--no-follow-tags", "--no-signed", "--recurse-submodules=no", option, "--", remote, ":"+string(p.Ref()))
}

// receiveProbe speaks to receive-pack as an HTTP server would, which saves a push, a shell and the list of all refs.
func receiveProbe(ctx context.Context, g git.Git, hash git.Hash, p probe.Probe) (git.Output, error) {
	zero := strings.Repeat("0", len(hash.ID(git.Object{})))
	command := fmt.Sprintf("%s %s %s\x00report-status object-format=%s\n", zero, zero, p.Ref(), hash)
	const lengthField, flush = 4, "0000"
	request := fmt.Appendf(nil, "%04x%s%s", lengthField+len(command), command, flush)
	return g.Configured("receive.autogc=false", "receive.updateServerInfo=false").Feed(ctx, request, "receive-pack", "--stateless-rpc", ".")
}
