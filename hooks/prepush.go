package hooks

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"guard.example/guard/internal/explain"
	"guard.example/guard/internal/gate"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/hook"
	"guard.example/guard/internal/input"
	"guard.example/guard/internal/lease"
	"guard.example/guard/proof"
)

type pushLine struct {
	source string
	update proof.Update
}

// parsePushLine reads "SOURCE NEW REF OLD". The source is whatever the user typed, and may hold spaces.
func parsePushLine(line string) (pushLine, bool, error) {
	fields := strings.Split(line, " ")
	last := len(fields) - 1
	if last < 3 {
		return pushLine{}, false, fmt.Errorf("%.80q is not SOURCE NEW REF OLD", line)
	}
	u, err := input.Update(fields[last], fields[last-2], fields[last-1])
	return pushLine{strings.Join(fields[:last-2], " "), u}, true, err
}

func prePush(ctx context.Context, call hook.Call) error {
	request, err := readPush(call)
	if err != nil {
		return err
	}
	request.Precheck = gate.NewPrecheck(ctx, call.Git, proof.Remote, request.Updates)
	command := pushCommand{caller: call.Git.FindCaller(call.Parent), remote: git.Remote{Name: call.Args[0], URL: call.Args[1]}}
	if !command.hasForceFlag() { // With one, the precheck would nearly always be in vain.
		request.Precheck.Start()
		if command.config, err = call.Git.ReadConfig(ctx); err != nil {
			return err
		}
		if request.Precheck.Ordinary(ctx, request.Updates) && !request.MayHideDeletions(command.mirrors(call, request.Sources)) {
			return nil // Nearly every push ends here.
		}
	}

	g, err := call.Open(ctx, command.caller, command.config)
	if err != nil {
		return err
	}
	defer g.Close()
	command.config = g.Repo.Config
	g.Mirror = command.mirrors(call, request.Sources)
	if command.caller, err = g.Repo.Autocorrected(ctx, command.caller); err != nil {
		return err
	}
	g.Remote = command.remote
	g.Remote.ReceivePack = command.receivePack()
	g.DryRun = command.dryRun()
	request.Unforced = command.unforced()
	request.Leases = command.namedLeases(request.Updates)
	d, err := g.Run(ctx, request)
	if err != nil {
		return err
	}

	call.Say(explain.Allowed(d))
	leased := slices.DeleteFunc(lease.Needed(d.Verdicts), func(u proof.Update) bool { return request.Leases[u.Ref].Named != "" })
	if len(leased) > 0 && !g.DryRun {
		if err := lease.Tell(ctx, g.Repo, g.Remote, leased); err != nil {
			call.Say(fmt.Sprintf("could not tell %s of the lease, which a guarded server needs; guard push can: %v", g.Remote, err))
		}
	}
	return nil
}

func readPush(call hook.Call) (gate.Request, error) {
	if len(call.Args) != 2 {
		return gate.Request{}, &input.Error{Problem: "pre-push was called without a remote and its URL"}
	}
	lines, err := input.Read(call.In, parsePushLine)
	r := gate.Request{Place: proof.Remote, Sources: make(map[proof.RefName]string, len(lines))}
	for _, line := range lines {
		r.Updates, r.Sources[line.update.Ref] = append(r.Updates, line.update), line.source
	}
	return r, cmp.Or(err, call.AnswerProbe(r.Updates))
}
