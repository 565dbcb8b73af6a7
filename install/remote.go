package install

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/lease"
	"guard.example/guard/internal/probe"
	"guard.example/guard/internal/shim"
	"guard.example/guard/internal/state"
)

// Remote is a server as one of its clones can see it. It can be verified, and only its admin can install.
type Remote struct {
	Repo *git.Repo
	Name string
}

// Verify pushes a probe to every push URL of the remote, which takes the right to push.
func (r Remote) Verify(ctx context.Context) (Coverage, error) {
	if !slices.Contains(r.Repo.Config.Remotes(), r.Name) {
		return nil, fmt.Errorf("there is no remote named %s", git.Redact(r.Name))
	}
	destinations, err := r.Repo.Destinations(ctx, r.Name)
	if err != nil {
		return nil, err
	}
	servers := len(destinations)
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errNoAnswer)
	defer cancel()
	p := probe.New()
	// The clone's own pre-push would answer in the server's place, and a mirror takes no refspec.
	out, err := pushProbe(ctx, r.Repo.Unattended().Configured("remote."+r.Name+".mirror=false"), p, "--no-verify", r.Name)
	report := string(out.Stdout)
	// A server with only guard's other hook hangs up without a report.
	reached := strings.Count(report, "\t:"+string(p.Ref())) + len(abortedByHook.FindAll(out.Stderr, -1))
	if reached < servers && err != nil {
		return nil, fmt.Errorf("cannot push to %s: %w", r.Name, err)
	}
	check := Check{Subject: r.Name, Aspect: Aspect(shim.PreReceive.Event())}
	answered, refused := answers(out, p, shim.PreReceive), strings.Count(report, preReceiveDeclined)
	if problem := remoteProblem(answered, refused, servers); problem != "" {
		check.Gap = &Gap{Problem: problem, Repair: "have the server's admin run guard install --server or --forge there"}
	} else {
		lease.AskAgain(state.In(r.Repo.CommonDir))
	}
	return Coverage{check}, nil
}

func remoteProblem(answered, refused, servers int) string {
	switch {
	case answered >= servers && refused == servers:
		return ""
	case answered >= servers:
		return "guard refuses, but the server's hook drops its exit status"
	case answered > 0:
		return fmt.Sprintf("guard answers at only %d of %d push URLs", answered, servers)
	case refused > 0:
		return "the server's hook refused the probe, but not with guard's answer"
	default:
		return "guard does not answer on the server"
	}
}
