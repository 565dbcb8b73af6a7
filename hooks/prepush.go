package hooks

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"guard.example/guard/internal/gate"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/input"
	"guard.example/guard/internal/lease"
	"guard.example/guard/proof"
)

// push is one run of pre-push.
type push struct {
	call    gate.Call
	command pushCommand
	updates []proof.Update
	// sources holds the left side of each update's refspec.
	sources map[proof.RefName]string
}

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

func prePush(ctx context.Context, call gate.Call) error {
	if len(call.Args) != 2 {
		return &input.Error{Problem: "pre-push was called without a remote and its URL"}
	}
	lines, err := input.Read(call.In, parsePushLine)
	if err != nil {
		return err
	}
	p := push{call: call, sources: make(map[proof.RefName]string, len(lines))}
	for _, line := range lines {
		p.updates, p.sources[line.update.Ref] = append(p.updates, line.update), line.source
	}
	if err := call.AnswerProbe(p.updates); err != nil {
		return err
	}
	// An ordinary push pays for two runs of git, so they run side by side.
	ordinary := make(chan bool, 1)
	go func() { ordinary <- gate.Ordinary(ctx, call.Git, proof.Remote, p.updates) }()
	config, err := call.Git.ReadConfig(ctx)
	p.command = pushCommand{call.Git.FindCaller(call.Parent), git.Remote{Name: call.Args[0], URL: call.Args[1]}, config}
	mirror := p.mirrors()
	if <-ordinary && !mirror && !slices.ContainsFunc(p.updates, deletesUnlisted) || err != nil {
		return err
	}
	return p.judge(ctx, mirror)
}

// deletesUnlisted reports whether the update deletes a ref that the remote does not list. git sends that unchecked, and
// a remote that ignores case deletes the ref of another spelling.
func deletesUnlisted(u proof.Update) bool {
	return u.Old == "" && u.Deletes() && u.Ref.Kind() != proof.Reserved
}

func (p push) judge(ctx context.Context, mirror bool) error {
	g, err := p.call.Open(ctx, p.command.caller)
	if err == nil {
		p.command.caller, err = g.Repo.Corrected(ctx, p.command.caller)
	}
	if err != nil {
		return err
	}
	g.Remote, g.Mirror, g.DryRun = p.command.remote, mirror, p.command.dryRun()
	g.Remote.ReceivePack = p.command.receivePack()
	unlisted := slices.ContainsFunc(p.updates, deletesUnlisted)
	if !mirror && p.command.unforced() {
		if p.updates, err = withoutDoomed(ctx, g.Repo, p.updates); err != nil || !unlisted && gate.Ordinary(ctx, g.Repo.Git, proof.Remote, p.updates) {
			return err
		}
	}
	side, err := g.RemoteSide(ctx)
	if err != nil {
		return err
	}
	updates, err := p.resolve(ctx, g, &side)
	if err != nil || (mirror || unlisted) && gate.Ordinary(ctx, g.Repo.Git, proof.Remote, updates) {
		return err
	}
	if u, differs := p.unlike(side.Refs); differs {
		return g.Pass(ctx, gate.Contradicted(u, fmt.Sprintf("a fetch from %s does not find it at %s, as the push does; try again", g.Remote, u.Old.Short())))
	}
	d := g.DecideRemote(ctx, side, updates)
	if err := g.Pass(ctx, d); err != nil {
		return err
	}
	p.call.Say(d.Notice())
	if leased := p.command.withoutNamed(lease.Only(d.Verdicts)); len(leased) > 0 && !g.DryRun {
		if err := lease.Tell(ctx, g.Repo, g.Remote, leased); err != nil {
			p.call.Say(fmt.Sprintf("could not tell %s of the lease, which a guarded server needs; guard push can: %v", g.Remote, err))
		}
	}
	return nil
}

// unlike returns an update whose old value is not the listed one. Then the ref has just moved, or the listing is that of
// a replica or of another namespace, and its refs are no witnesses.
func (p push) unlike(listed []proof.Ref) (proof.Update, bool) {
	refs := git.ByName(listed)
	for _, u := range p.updates {
		if u.Old != "" && u.Ref.HoldsWork() && refs[u.Ref].ID != u.Old {
			return u, true
		}
	}
	return proof.Update{}, false
}

// withoutDoomed leaves out what git lists although it is going to reject it, with advice of its own:
// an existing tag, and a ref whose tip the clone has not fetched.
func withoutDoomed(ctx context.Context, repo *git.Repo, updates []proof.Update) ([]proof.Update, error) {
	var tips []proof.ID
	for _, u := range updates {
		if u.Old != "" {
			tips = append(tips, u.Old)
		}
	}
	types, err := repo.Types(ctx, tips)
	unfetched := map[proof.ID]bool{}
	for i, kind := range types {
		unfetched[tips[i]] = kind == ""
	}
	return slices.DeleteFunc(updates, func(u proof.Update) bool {
		return u.Old != "" && !u.Deletes() && (unfetched[u.Old] || u.Ref.Kind() == proof.Tag)
	}), err
}

// resolve returns the updates as the remote will carry them out, and adds the evidence for leases to the side.
func (p push) resolve(ctx context.Context, g gate.Gate, side *proof.Side) ([]proof.Update, error) {
	updates := slices.Clone(p.updates)
	if g.Mirror {
		hidden, err := p.mirrorDeletions(ctx, g.Repo, side.Refs)
		if err != nil {
			return nil, err
		}
		updates = append(updates, hidden...)
	}
	if slices.ContainsFunc(p.updates, deletesUnlisted) {
		updates = append(updates, p.respeltDeletions(side.Refs)...)
	}
	remote := git.ByName(side.Refs)
	side.Leases = map[proof.RefName]proof.Lease{}
	for i, u := range updates {
		updates[i].Ref = cmp.Or(remote[u.Ref].Target, u.Ref)
		if u.Old == "" || u.Deletes() || updates[i].Ref.Kind() != proof.Branch {
			continue
		}
		held, err := lease.Held(ctx, g.Repo, p.sources[u.Ref], u)
		if err != nil {
			return nil, err
		}
		side.Leases[updates[i].Ref] = held
	}
	return updates, nil
}

// mirrorDeletions returns the deletions that git does not list: every ref of the remote that the clone lacks.
func (p push) mirrorDeletions(ctx context.Context, repo *git.Repo, remote []proof.Ref) ([]proof.Update, error) {
	refs, err := repo.Refs(ctx)
	local := git.ByName(refs)
	var deletions []proof.Update
	for _, ref := range remote {
		_, listed := p.sources[ref.Name]
		if _, exists := local[ref.Name]; !exists && !listed && ref.Name != git.Head {
			deletions = append(deletions, proof.Update{Ref: ref.Name, Old: ref.ID})
		}
	}
	return deletions, err
}

// respeltDeletions returns the deletions that a remote would make if it ignores case. No clone can tell whether it does.
func (p push) respeltDeletions(remote []proof.Ref) []proof.Update {
	spellings := git.ByFoldedName(remote)
	var deletions []proof.Update
	for _, u := range p.updates {
		if !deletesUnlisted(u) {
			continue
		}
		for _, ref := range spellings[git.Fold(u.Ref)] {
			deletions = append(deletions, proof.Update{Ref: ref.Name, Old: ref.ID})
		}
	}
	return deletions
}
