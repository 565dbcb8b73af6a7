// Package gate is the one sequence under every hook and command: decide, keep, record.
// It never overrules a verdict, and returns a refusal as data, for package explain to put into words.
package gate

import (
	"context"
	"slices"
	"sync"

	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/config"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/heap"
	"guard.example/guard/proof"
	"guard.example/guard/proof/gitrepo"
)

// Gate is one operation in one repository.
type Gate struct {
	Repo      *git.Repo
	Surface   audit.Surface
	Operator  audit.Operator
	Operation Operation
	// Remote is set if the refs are a remote's, and Mirror if the push deletes there whatever the clone lacks.
	Remote git.Remote
	Mirror bool
	// Namespace is what stands before each ref's name on a server with namespaces.
	Namespace string
	// WorkTree is set if the refs go with that work tree, whose removal cannot be undone.
	WorkTree string
	// DryRun says that the change will not be made, so that nothing is kept or recorded.
	DryRun bool
	// Unproven is what becomes of a change without a proof.
	Unproven Fallback

	started started
}

// Request is what a hook was told, with the evidence that only the hook has. The gate gathers the rest.
type Request struct {
	Place   proof.Place
	Updates []proof.Update
	// Claimed holds, on a server, each of the updates as the push names it, which may be by a symbolic ref.
	Claimed []proof.Update
	// Precheck is set if the hook has made one.
	Precheck *Precheck
	// Leases are those that a push names.
	Leases map[proof.RefName]proof.Lease
	// Owners is set if a server knows who pushes, and Forge if the push comes through Gitea or Forgejo.
	Owners proof.Owners
	Forge  bool
	// Sources holds, in a push to a remote, the left side of each update's refspec.
	Sources map[proof.RefName]string
	// Unforced says that git itself will reject every update of such a push that is no fast-forward.
	Unforced bool
}

// Run takes a request from its verdicts to the log. The change may go on only if the error is nil.
func (g Gate) Run(ctx context.Context, r Request) (Decision, error) {
	if r.Precheck == nil {
		r.Precheck = NewPrecheck(ctx, g.Repo.Git, r.Place, r.Updates)
	}
	decide := g.decideOwn
	if r.Place == proof.Remote {
		decide = g.decidePush
	}
	d, err := decide(ctx, r)
	if err != nil {
		return d, err
	}
	d = g.spare(ctx, d)
	var closing sync.WaitGroup
	defer closing.Wait()
	closing.Go(g.Close) // git ends while the tips are kept.
	g.started = started{}
	return d, g.Enforce(ctx, d)
}

// decideOwn judges updates of the repository's own refs.
func (g Gate) decideOwn(ctx context.Context, r Request) (Decision, error) {
	if r.Precheck.Ordinary(ctx, r.Updates) || g.hasSpared(r.Updates) {
		return Decision{}, nil
	}
	if d, proven := g.decideByDefaults(ctx, r); proven {
		return d, nil
	}
	side, err := g.OwnSide(ctx, r.Place)
	if err == nil {
		side, err = g.WithSettings(side)
	}
	if err == nil {
		r.Updates, err = g.withOtherSpellings(ctx, side, r.Updates)
	}
	if err != nil {
		return unjudged(r.Updates, err), nil
	}
	d := g.judgeOwn(ctx, side, r)
	if r.Forge {
		d = g.lookInForge(ctx, d)
	}
	return d, nil
}

// judgeOwn adds to the repository's refs and settings the rest of the evidence, and judges.
func (g Gate) judgeOwn(ctx context.Context, side proof.Side, r Request) Decision {
	if g.Unproven == Archive && slices.ContainsFunc(r.Updates, func(u proof.Update) bool { return u.Ref.Kind() == proof.Archive }) {
		side = withoutTracking(side)
	}
	side = protectingTargets(side, r.Claimed, r.Updates)
	side.Leases, side.Owners = r.Leases, r.Owners
	if side.Place == proof.Clone {
		side.Pulls, side.FetchedFrom = g.notedPulls(), g.FetchedFrom(ctx, side)
	}
	return g.judge(ctx, side, r.Updates)
}

func (g Gate) judge(ctx context.Context, side proof.Side, updates []proof.Update) Decision {
	history := notingCommits{g.started.history, map[proof.ID]bool{}}
	if g.started.repo != g.Repo {
		history.Repo = gitrepo.Using(g.Repo.Git, g.Repo.Config)
		defer history.Close()
	}
	// Keeping sees no object that the environment lends. A server's quarantine is no such case: its refs hold the old tips.
	if !g.Repo.Env.LendsObjects() || side.Place == proof.Server && g.Repo.Env.Value("GIT_QUARANTINE_PATH") != "" {
		for _, u := range updates {
			history.isCommit[u.Old] = false
		}
	}
	verdicts, err := proof.Judge(ctx, history, side, updates)
	return Decision{Side: side, Verdicts: verdicts, Cause: err, oldCommits: history.isCommit}
}

// notingCommits notes which of some objects the proofs find to be commits. That saves a git when they are kept.
type notingCommits struct {
	*gitrepo.Repo
	isCommit map[proof.ID]bool
}

func (h notingCommits) Objects(ctx context.Context, ids []proof.ID) ([]proof.Object, error) {
	objects, err := h.Repo.Objects(ctx, ids)
	if err != nil {
		return nil, err
	}
	for i, object := range objects {
		if _, asked := h.isCommit[ids[i]]; asked {
			h.isCommit[ids[i]] = object.Type == proof.CommitObject
		}
	}
	return objects, nil
}

// Judge judges updates as one operation, in which no ref that goes vouches for another. It writes nothing.
func (g Gate) Judge(ctx context.Context, side proof.Side, updates []proof.Update) (Decision, error) {
	side, err := g.WithSettings(side)
	if err != nil {
		return Decision{}, err
	}
	return g.judge(ctx, side, updates), nil
}

// Check judges the deletion of each ref on its own. It writes nothing.
func (g Gate) Check(ctx context.Context, side proof.Side, refs []proof.Ref) (Decision, error) {
	const many = 100
	if len(refs) > many {
		heap.Pace()
	}
	side, err := g.WithSettings(side)
	if err != nil {
		return Decision{}, err
	}
	first, second := gitrepo.Using(g.Repo.Git, g.Repo.Config), gitrepo.Using(g.Repo.Git, g.Repo.Config)
	defer first.Close()
	defer second.Close()
	verdicts, err := proof.Check(ctx, pairedHistory{first, second}, side, refs)
	return Decision{Side: side, Verdicts: verdicts, Cause: err}, nil
}

// pairedHistory lets the searches of many branches wait less for each other. The second's gits start only if the first is ever busy.
type pairedHistory struct {
	*gitrepo.Repo
	second *gitrepo.Repo
}

func (h pairedHistory) Second() proof.History { return h.second }

func (g Gate) initBranch() string { return g.Repo.Config.Stored().Value("init.defaultbranch") }

// WithSettings adds the settings to a side, as any decision does.
func (g Gate) WithSettings(side proof.Side) (proof.Side, error) {
	side.InitBranch = g.initBranch()
	if side.Place == proof.KeepOnly {
		return side, nil // No setting bears on it, so a broken file does not stop a rename.
	}
	read := config.ForClone
	if side.Place == proof.Server {
		read = config.ForServer
	}
	settings, err := read(g.Repo)
	side.Protected, side.Withheld = settings.Protects, settings.Withheld
	return side, err
}

// Help returns the admin's line for the refusal of a push on a server, or "".
func (g Gate) Help() string {
	if g.Surface != audit.PreReceive {
		return ""
	}
	settings, _ := config.ForServer(g.Repo) // A broken file is what the refusal is about.
	return settings.Help
}

// Enforce acts on a decision. It records a refusal and returns it as a *Refusal. Otherwise it keeps the old tips and
// records that, and the change may go on only if both worked.
func (g Gate) Enforce(ctx context.Context, d Decision) error {
	if d.Allowed() && !g.DryRun {
		if err := g.keepAndRecord(ctx, d); err != nil {
			d = unjudged(Updates(d.Destructive()), err)
		}
	}
	if d.Allowed() {
		return nil
	}
	if !g.DryRun {
		_ = g.recordRefusal(ctx, d) // The change is refused whether or not that can be recorded.
	}
	return &Refusal{Gate: g, Decision: d}
}

// Refuse records and returns the refusal of updates whose hook has met a failure or a [Mismatch].
func (g Gate) Refuse(ctx context.Context, updates []proof.Update, cause error) error {
	return g.Enforce(ctx, unjudged(updates, cause))
}
