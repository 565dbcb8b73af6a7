package install

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"guard.example/guard/install/internal/agentconfig"
	"guard.example/guard/internal/fspath"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/harness"
	"guard.example/guard/internal/state"
)

// The aspects of an agent's install, beside a hook for each event.
const (
	settingsFiles Aspect = "settings-files"
	switchedOn    Aspect = "switched-on"
	mcpServer     Aspect = "mcp"
	trust         Aspect = "trust"
	lastCall      Aspect = "last-call"
)

// Verify runs the hook as the harness would, and reads what decides whether the harness will, here and now.
func (a Agent) Verify(ctx context.Context) (Coverage, error) {
	s, err := a.settings()
	if err != nil {
		return nil, err
	}
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	v := agentVerifier{git: a.Git, settings: s, dir: dir, install: "guard install --agent " + s.Name}
	coverage, err := v.all(ctx)
	if unreadable, ok := errors.AsType[*agentconfig.UnreadableError](err); ok {
		coverage = append(coverage, Check{Aspect: settingsFiles, Gap: &Gap{Problem: unreadable.Error(), Repair: "mend that file"}})
		err = nil
	}
	for i := range coverage {
		coverage[i].Subject = s.Dir
	}
	return coverage, cmp.Or(err, ctx.Err())
}

type agentVerifier struct {
	git      git.Git
	settings agentconfig.Settings
	// dir is where the harness is taken to start, and install the command that repairs most gaps.
	dir, install string
}

func (v agentVerifier) all(ctx context.Context) (Coverage, error) {
	hooks, err := v.settings.Hooks()
	if err != nil {
		return nil, err
	}
	coverage := v.hooks(ctx, hooks)
	checks := []func() (Check, error){v.server, v.switches}
	if len(coverage.Gaps()) == 0 {
		checks = append(checks, func() (Check, error) { return v.trust(hooks) }, v.lastCall)
	}
	for _, try := range checks {
		check, err := try()
		if err != nil {
			return coverage, err
		}
		coverage = append(coverage, check)
	}
	return coverage, nil
}

func (v agentVerifier) hooks(ctx context.Context, hooks []agentconfig.Hook) (coverage Coverage) {
	probed := map[string]*Gap{}
	for _, event := range v.settings.Events() {
		check := Check{Aspect: Aspect(event)}
		switch i := slices.IndexFunc(hooks, func(h agentconfig.Hook) bool { return h.Event == event }); {
		case i < 0:
			check.Gap = &Gap{Problem: "guard's hook is not in " + v.settings.HooksFile, Repair: v.install}
		case !hooks[i].Intact:
			problem := "guard's hook in " + v.settings.HooksFile + " has been edited, or is another release's"
			check.Gap = &Gap{Problem: problem, Repair: v.install}
		default:
			if _, done := probed[hooks[i].Command]; !done {
				probed[hooks[i].Command] = v.probe(ctx, hooks[i].Command)
			}
			check.Gap = probed[hooks[i].Command]
		}
		coverage = append(coverage, check)
	}
	return coverage
}

func (v agentVerifier) probe(ctx context.Context, command string) *Gap {
	ctx, cancel := context.WithTimeout(ctx, agentconfig.Timeout)
	defer cancel()
	out, err := v.git.Shell(ctx, command, fmt.Sprintf(`{"hook_event_name":%q}`, harness.ProbeEvent))
	var answer harness.ProbeAnswer
	if err == nil && json.Unmarshal(out.Stdout, &answer) == nil {
		switch answer.Guard {
		case harness.Ready:
			return nil
		case harness.Failed:
			repair := "mend that, and run guard verify --agent " + v.settings.Name
			return &Gap{Problem: "the hook runs, but can keep nothing: " + answer.Cause, Repair: repair}
		}
	}
	said, _, _ := strings.Cut(strings.TrimSpace(string(out.Stderr)), "\n")
	if said == "" && err != nil {
		said = err.Error()
	}
	return &Gap{Problem: "the hook does not answer: " + cmp.Or(said, "it ran, and said nothing"), Repair: v.install}
}

func (v agentVerifier) server() (Check, error) {
	server, err := v.settings.Server()
	if err != nil {
		return Check{}, err
	}
	check := Check{Aspect: mcpServer}
	file := v.settings.ServerFile
	if server == nil {
		check.Gap = &Gap{Problem: "guard's MCP server is not in " + file, Repair: v.install}
		return check, nil
	}
	program := v.git.Env.LookPath(server.Command)
	if filepath.IsAbs(server.Command) && fspath.Exists(server.Command) {
		program = server.Command
	}
	repair := v.install
	if !server.LooksLikeGuard() || readRecord(state.In(v.settings.Dir)).UsersServer {
		repair = "rename or remove that server, and run " + v.install
	}
	switch {
	case program == "" || !server.Intact():
		check.Gap = &Gap{Problem: "the MCP server named guard in " + file + " does not start guard mcp", Repair: repair}
	case v.git.Env.LookBeside(harness.ServerBinary, fspath.Resolve(program)) == "":
		// The hook keeps work without it, and an agent's shell can recover it.
		check.Note = "the agent gets no tools until " + harness.ServerBinary + " is installed beside " + program
	}
	return check, nil
}

func (v agentVerifier) switches() (Check, error) {
	off, err := v.settings.SwitchedOff(v.dir)
	if off == nil {
		return Check{Aspect: switchedOn}, err
	}
	return Check{Aspect: switchedOn, Gap: &Gap{Problem: off.Setting + " in " + off.File, Repair: "take that setting out"}}, nil
}

func (v agentVerifier) trust(hooks []agentconfig.Hook) (Check, error) {
	t, err := v.settings.Trust(hooks, v.dir)
	// Nobody can have given trust in a harness that is not there yet.
	if t.Repair != "" && v.settings.InUse() {
		return Check{Aspect: trust, Gap: &Gap{Problem: t.Words, Repair: t.Repair}}, err
	}
	return Check{Aspect: trust, Note: t.Words}, err
}

func (v agentVerifier) lastCall() (Check, error) {
	dir, err := harness.StateDir(v.git.Env)
	if err != nil {
		return Check{}, err
	}
	last, err := v.settings.LastCall(dir)
	if last.IsZero() {
		return Check{Aspect: lastCall, Note: v.settings.Name + " has never called the hook"}, err
	}
	return Check{Aspect: lastCall, Note: v.settings.Name + " last called the hook at " + last.UTC().Format(time.RFC3339)}, nil
}
