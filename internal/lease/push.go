package lease

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"guard.example/guard/internal/explain"
	"guard.example/guard/internal/gate"
	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// Push is a push of one branch to the gate's remote, under the exact tip that was proven.
type Push struct {
	Gate gate.Gate
	// Branch is the local branch, and Update what it does to the remote's.
	Branch proof.RefName
	Update proof.Update

	// planned is the verdict that Prove last allowed.
	planned proof.Verdict
}

// Prove fills in the remote's tip and judges the update. A refusal is recorded, and returned as an error.
func (p *Push) Prove(ctx context.Context) (gate.Decision, error) {
	if side, known := p.Gate.FewRemoteRefs(ctx, p.Update.Ref); known {
		p.Update.Old = tipIn(side, p.Update.Ref)
		if d, proven := p.Gate.DecideByFewRefs(ctx, side, []proof.Update{p.Update}, p.request()); proven {
			p.planned = d.Verdicts[0]
			return d, nil
		}
	}
	side, err := p.Gate.RemoteSide(ctx)
	if err != nil {
		return gate.Decision{}, err
	}
	p.Update.Old = tipIn(side, p.Update.Ref)
	d, err := p.Gate.DecideRemote(ctx, side, []proof.Update{p.Update}, p.request())
	switch {
	case err != nil:
	case d.Allowed():
		p.planned = d.Verdicts[0]
	default:
		err = explain.Error(ctx, p.Gate.Enforce(ctx, d))
	}
	return d, err
}

func tipIn(side proof.Side, name proof.RefName) proof.ID {
	if i := slices.IndexFunc(side.Refs, func(ref proof.Ref) bool { return ref.Name == name }); i >= 0 {
		return side.Refs[i].ID
	}
	return ""
}

func (p *Push) request() gate.Request {
	return gate.Request{Sources: map[proof.RefName]string{p.Update.Ref: string(p.Branch)}}
}

// proveAgain does not ask the remote for a proof that rests on none of its other refs. The push itself checks the tip.
func (p *Push) proveAgain(ctx context.Context) (gate.Decision, error) {
	// Only the remote's list shows where a symbolic ref leads.
	if v := p.planned; v.Update == p.Update && (v.Proof == proof.Leased || v.Proof == proof.Carried) {
		if d, proven := p.Gate.DecideWithoutRemote(ctx, p.request(), []proof.Update{p.Update}); proven {
			return d, nil
		}
	}
	return p.Prove(ctx)
}

// Send proves the update again and pushes it, unless the remote has moved since Prove.
func (p Push) Send(ctx context.Context) (gate.Decision, error) {
	proven := p.Update
	d, err := p.proveAgain(ctx)
	switch {
	case err != nil || p.Update.Old == p.Update.New:
		return d, err
	case p.Update != proven:
		moved := fmt.Sprintf("refused to push %s: it has moved on %s since the proof", proven.Ref, p.Gate.Remote)
		return d, &explain.Refusal{Lines: []string{moved}}
	}
	if err := p.Gate.Enforce(ctx, d); err != nil {
		return d, explain.Error(ctx, err)
	}
	rewrites := d.Verdicts[0].Proof != proof.Free
	pushed, err := p.push(ctx, rewrites)
	if err == nil && len(pushed.Rejected) > 0 {
		err = explain.Rejection(p.Gate.Remote, proven, pushed)
	}
	switch update := d.Verdicts[0].Update; {
	case err == nil && rewrites:
		err = p.Gate.RecordApplied(ctx, update)
	case err == nil:
		err = p.Gate.RecordFree(ctx, p.Update)
	case rewrites && ctx.Err() == nil:
		record := p.Gate.RecordNoAnswer
		if len(pushed.Rejected) > 0 {
			record = p.Gate.RecordFailure
		}
		first, _, _ := strings.Cut(err.Error(), "\n")
		_ = record(ctx, update, first) // The push's own failure says more.
	}
	return d, err
}

func (p Push) push(ctx context.Context, rewrites bool) (git.Pushed, error) {
	repo, updates := p.Gate.Repo, []proof.Update{p.Update}
	if rewrites {
		// An option on the command line replaces those in the config.
		var flags []string
		for _, option := range append(repo.Config.PushOptions(), Option(p.Update)) {
			flags = append(flags, "--push-option="+option)
		}
		pushed, err := repo.Push(ctx, p.Gate.Remote, updates, flags...)
		switch {
		case errors.Is(err, git.ErrBrokenPipe):
			// Having rejected the update itself, git still sends the options, and may die before it says why.
		case errors.Is(err, git.ErrNoPushOptions):
			// Such a remote is rarely guarded, and if it is, its refusal says what is wrong.
			_ = Tell(ctx, repo, p.Gate.Remote, updates)
		default:
			return pushed, err
		}
	}
	return repo.Push(ctx, p.Gate.Remote, updates)
}
