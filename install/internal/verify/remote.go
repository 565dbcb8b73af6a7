package verify

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/probe"
	"guard.example/guard/internal/shim"
)

// errHidden is no gap: git rejects a hidden ref whatever the hook's exit status, so the probe shows nothing of that.
var errHidden = errors.New("guard answers, but the server hides the probe's name by hideRefs; run guard verify --server there")

// Remote pushes a probe to every push URL of a remote, or to a URL. That needs an account that may start a push.
func Remote(ctx context.Context, repo *git.Repo, name string) (Report, error) {
	if !slices.Contains(repo.Config.Remotes(), name) && !git.IsURL(name) {
		return nil, fmt.Errorf("there is no remote named %s", git.Redact(name))
	}
	servers, err := repo.Destinations(ctx, name)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, probeTimeout, errNoAnswer)
	defer cancel()
	unattended := repo.Unattended().Configured("color.push=false", "color.remote=false")
	p := probe.New()
	attempt, err := unattended.TryRemotePreReceiveHook(ctx, name, len(servers), p.Ref())
	answered, others := sortReplies(string(attempt.Stderr), p)
	if err != nil {
		// git's error has ssh's words already, but not those of a web server.
		if !strings.HasSuffix(err.Error(), git.LastWords(others, 1)) {
			err = fmt.Errorf("%w%s", err, git.LastWords(others, quotedLines))
		}
		return nil, fmt.Errorf("cannot push to %s: %w", git.Redact(name), err)
	}
	gap := &Gap{Repair: "have the server's admin run guard install --server or --forge there"}
	hidden := strings.Count(string(attempt.Stdout), "(deny deleting a hidden ref)")
	switch all, missing := len(answered) == len(servers), missingBinary().FindStringSubmatch(others); {
	case all && attempt.Vetoes == len(servers):
		gap = nil
	case all && attempt.Vetoes+hidden == len(servers):
		return nil, fmt.Errorf("cannot tell whether %s obeys guard: %w", git.Redact(name), errHidden)
	case all || len(answered) == 0 && answers(others, p, shim.PreReceive):
		gap.Problem = "guard refuses, but the server's hook drops its exit status"
	case len(answered) > 0:
		gap.Problem = fmt.Sprintf("guard stops the probe at only %d of %d push URLs: %s",
			len(answered), len(servers), strings.Join(answered, ", "))
	case missing != nil:
		gap.Problem = "the server's hook cannot run " + missing[1]
		gap.Repair = "have the server's admin put it back, or run guard install --server or --forge there"
	case attempt.Vetoes > 0:
		gap.Problem = "the server's hook refused the probe, but not with guard's answer" + git.LastWords(others, quotedLines)
		gap.Repair = "have the server's admin run guard verify --server or --forge there"
	case strings.Contains(others, "pre-receive' hook was ignored"):
		gap.Problem = "the server's pre-receive hook is not executable"
	default:
		gap.Problem = "guard does not answer on the server"
	}
	return Report{{Aspect(shim.PreReceive.Event()), gap}}, nil
}

// failedPush matches what git says last about each URL that has refused a push.
var failedPush = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^error: failed to push some refs to '(.*)'$`)
})

// sortReplies returns the URLs at which guard answered and the push failed, and all that was said at the others.
// To count answers would not do, since a server that starts guard twice would make up for one that has none.
func sortReplies(stderr string, p probe.Probe) (answered []string, others string) {
	start := 0
	for _, match := range failedPush().FindAllStringSubmatchIndex(stderr, -1) {
		if reply := stderr[start:match[0]]; answers(reply, p, shim.PreReceive) {
			answered = append(answered, git.Redact(stderr[match[2]:match[3]]))
		} else {
			others += reply
		}
		start = match[1]
	}
	return answered, others + stderr[start:]
}
