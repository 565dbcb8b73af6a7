package prune

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"guard.example/guard/internal/gate"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

// This file asks a clone's remotes. Until a plan is applied, what they say changes no ref.

// answer is what one remote has said.
type answer struct {
	remote git.Remote
	// givenUp says that the remote has failed, and is asked nothing more.
	givenUp bool
	// listed are its refs, and copies the same by the names of the tracking refs that a fetch would write.
	listed []proof.Ref
	copies map[proof.RefName]proof.Ref
	// fetched holds the moves of the tracking copies of its default branch that are yet to be made.
	fetched []proof.Update
	// pulls are those of its pull refs whose commits the clone has.
	pulls []proof.Ref
	// reaches says, of a tracking ref that is not at the remote's value, whether that value reaches it.
	reaches map[proof.Ref]bool
}

// Unreachable is a remote that could not be asked.
type Unreachable struct {
	Remote string `json:"remote"`
	Code   Code   `json:"code"`
	Reason string `json:"reason"`
}

// giveUp goes on without a remote.
func (p *Pruner) giveUp(a *answer, cause error) {
	a.givenUp = true
	p.unreachable = append(p.unreachable, Unreachable{text.Escape(a.remote.String()), NoAnswer, text.Escape(cause.Error())})
}

// forget drops all that the remote has said.
func (a *answer) forget() { *a = answer{remote: a.remote, givenUp: a.givenUp} }

// How long a remote may take to list its refs. A network that drops packets would keep git waiting for minutes.
const (
	answerTimeout = 15 * time.Second
	// attendedTimeout leaves time to type a password.
	attendedTimeout = 45 * time.Second
)

// connect announces a remote that is about to list its refs, and bounds the wait.
func (p *Pruner) connect(ctx context.Context, remote git.Remote) (context.Context, context.CancelFunc) {
	p.Progress.Connecting("Asking " + remote.String())
	limit := answerTimeout
	if p.Progress.Attended() {
		limit = attendedTimeout
	}
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("no answer in %s", limit))
}

// ask asks each remote that git fetch --all would, except the repository itself. One that fails holds up no other.
func (p *Pruner) ask(ctx context.Context) error {
	own, err := p.Gate.OwnSide(ctx, p.Gate.OwnPlace())
	if err == nil {
		own, err = p.Gate.WithSettings(own)
	}
	if err != nil {
		return err
	}
	for _, name := range own.Remotes {
		if p.Gate.Repo.Config.SkipsFetchAll(name) || p.onRemote() && (name != gate.Upstream || name == p.Gate.Remote.Name) {
			continue
		}
		remote, err := p.Gate.Repo.FetchRemote(ctx, name)
		if err != nil {
			return err
		}
		a := &answer{remote: remote}
		p.answers = append(p.answers, a)
		if err = p.list(ctx, a); err == nil {
			err = p.fetchDefault(ctx, a, own)
		}
		if err != nil {
			p.giveUp(a, err)
			a.forget()
		}
	}
	return context.Cause(ctx)
}

func (p *Pruner) list(ctx context.Context, a *answer) (err error) {
	ctx, cancel := p.connect(ctx, a.remote)
	defer cancel()
	a.listed, err = p.Gate.Repo.RemoteRefs(ctx, a.remote)
	a.copies = p.Gate.Repo.Config.TrackingCopies(a.remote.Name, a.listed)
	a.reaches = map[proof.Ref]bool{}
	return err
}

func (p *Pruner) gateTo(remote git.Remote) gate.Gate {
	g := p.Gate
	g.Remote = remote
	return g
}

// fetchDefault fetches the remote's default branch, and the one that the clone takes for it, if that is another.
func (p *Pruner) fetchDefault(ctx context.Context, a *answer, own proof.Side) error {
	tracking, ours, theirs := git.ByName(own.Refs), own.DefaultBranches(), proof.Side{Refs: a.listed}.DefaultBranches()
	for name, source := range a.copies {
		old := tracking[name]
		if old.ID == source.ID || old.Target != "" || !slices.Contains(ours, name) && !slices.Contains(theirs, source.Name) {
			continue
		}
		p.Progress.Connecting(fmt.Sprintf("Fetching %s from %s", source.Name.Short(), a.remote))
		if err := p.fetchWhole(ctx, a.remote, source); err != nil {
			return err
		}
		if err := p.Gate.Repo.CheckHistory(ctx, source.ID, old.ID); err != nil {
			return err
		}
		a.fetched = append(a.fetched, proof.Update{Ref: name, Old: old.ID, New: source.ID})
	}
	return nil
}

// fetchWhole fetches even a tip that the clone has, since a fetch that was interrupted leaves one without its files.
func (p *Pruner) fetchWhole(ctx context.Context, remote git.Remote, ref proof.Ref) error {
	ctx, cancel := gate.WithRemoteTimeout(ctx)
	defer cancel()
	return p.Gate.Repo.FetchObjects(ctx, remote, []proof.RefName{ref.Name})
}

// withFetched returns the clone's refs as they will be once the fetched default branches are stored.
func (p *Pruner) withFetched(refs []proof.Ref) []proof.Ref {
	for _, a := range p.answers {
		for _, u := range a.fetched {
			if i := slices.IndexFunc(refs, func(ref proof.Ref) bool { return ref.Name == u.Ref }); i >= 0 {
				refs[i].ID = u.New
			} else {
				refs = append(refs, proof.Ref{Name: u.Ref, ID: u.New})
			}
		}
	}
	return refs
}

// storeFetched moves the tracking copies of the default branches, so that the hooks find the same proofs.
func (p *Pruner) storeFetched(ctx context.Context) (failure error) {
	for _, a := range p.answers {
		for _, u := range a.fetched {
			err := p.Gate.Repo.UpdateRefs(ctx, "guard: fetch", u)
			// A ref that has moved was fetched by somebody else meanwhile.
			if now, _ := p.Gate.Repo.RevParse(ctx, string(u.Ref)); err != nil && now == string(u.Old) {
				failure = cmp.Or(failure, fmt.Errorf("cannot update %s: %w", u.Ref, err))
			}
		}
		a.fetched = nil
	}
	return failure
}

// askAgain has some remotes list their refs anew, and forgets what the others said: a prompt may have waited for any time.
func (p *Pruner) askAgain(ctx context.Context, wanted func(*answer) bool) {
	for _, a := range p.answers {
		if a.givenUp || !wanted(a) || a == p.listing {
			a.forget()
		} else if err := p.list(ctx, a); err != nil {
			p.giveUp(a, err)
			a.forget()
		}
	}
}
