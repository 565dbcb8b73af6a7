package proof

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/list"
	"guard.example/guard/proof/internal/search"
	"guard.example/guard/proof/internal/tree"
)

// evaluation takes the updates of one operation through the proofs together, so that history is read once for all.
type evaluation struct {
	history History
	side    Side
	// separately judges each update as if the others did not happen.
	separately bool
	// cutsReflogs cuts a lease's reflogs down to the old tip, if the branch has been at that.
	cutsReflogs bool

	verdicts []Verdict
	pending  []*pending
	objects  map[ID]Object
	graph    *graph.Graph
	trees    *tree.Store
	search   *search.Search
	// containers are the lasting default and protected branches, the default ones first.
	containers, archives, lasting *witnesses
	// carriers are the other lasting branches, and pulls the pull refs that may vouch.
	carriers, pulls *witnesses
	// knowsContainers says that there are containers, and that none is left out or yet to be fetched.
	knowsContainers bool
}

// pending is an update that needs a look at history.
type pending struct {
	*Verdict
	rule rule
	// old and new are the commits that the two values are or tag, or nil.
	old, new *graph.Node
	// fallback is a proof that holds, and counts only if no other does.
	fallback Proof
	// unfinished is why a search for this update alone did not end. Without another proof, it stays undecided.
	unfinished error
	// unlanded holds the old tip as a branch of each container in which it has not landed.
	unlanded []attempt
	// leased holds the dropped commits that have a lease.
	leased map[*graph.Node]bool
}

// step does one thing for every update that is still undecided, such as trying one proof.
type step func(context.Context) error

// run takes the steps in order. It returns an error only with a verdict that is undecided.
func (e *evaluation) run(ctx context.Context, updates []Update, rest ...step) ([]Verdict, error) {
	e.verdicts = make([]Verdict, len(updates))
	for i, u := range updates {
		rule, decided := ruleByName(e.side.Place, u)
		e.verdicts[i] = Verdict{Update: u, Proof: rule.granted, Reason: rule.refusal}
		if !decided {
			e.verdicts[i].Reason = Undecided
			e.pending = append(e.pending, &pending{Verdict: &e.verdicts[i]})
		}
	}
	if len(e.pending) == 0 {
		return e.verdicts, nil
	}
	ctx, cancel := withBudget(ctx, len(e.pending))
	defer cancel()
	steps := slices.Concat([]step{e.applyRules, e.findWitnesses}, rest)
	failure := e.readObjects(ctx)
	if failure == nil {
		failure = e.runSteps(ctx, steps)
	}
	if _, isWalk := errors.AsType[graph.ReadError](failure); isWalk && e.setBrokenTipsAside(ctx) {
		failure = cmp.Or(e.runSteps(ctx, steps), failure)
	}
	for _, p := range e.pending {
		if p.Reason == Undecided && p.fallback != "" {
			p.grant(p.fallback, Ref{})
		} else if p.Reason == Undecided {
			failure = cmp.Or(failure, p.unfinished)
		}
	}
	if !slices.ContainsFunc(e.verdicts, func(v Verdict) bool { return v.Reason == Undecided }) {
		failure = nil
	}
	return e.verdicts, failure
}

// runSteps opens the graph on the tips that exist, and runs the steps until one fails.
func (e *evaluation) runSteps(ctx context.Context, steps []step) error {
	containers, updated, others := e.tips()
	e.graph = graph.Open(ctx, e.history, e.commitIDs(slices.Concat(updated, containers)), e.commitIDs(others))
	defer e.graph.Close()
	sources := []tree.Source{e.history}
	if paired, hasSecond := e.history.(pairedHistory); hasSecond {
		sources = append(sources, paired.Second())
	}
	e.trees = tree.NewStore(sources...)
	e.search = search.New(e.graph, e.trees)
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// tips returns every object that a verdict may rest on: the default and protected branches, what the updates name,
// and the other refs.
func (e *evaluation) tips() (containers, updated, others []ID) {
	for _, v := range e.verdicts {
		_, decided := ruleByName(e.side.Place, v.Update)
		if !decided || mayFastForward(v.Update) && e.side.canVouch(Ref{Name: v.Update.Ref}) {
			lease, _ := e.leaseOf(v.Update)
			updated = append(append(updated, v.Update.Old, v.Update.New, lease.Pushed), lease.Held...)
			others = append(others, lease.Tracked...)
		}
	}
	defaults := e.side.DefaultBranches()
	for _, ref := range e.side.Refs {
		switch {
		case !e.side.canVouch(ref):
		case slices.Contains(defaults, ref.Name), e.side.protectsBranch(ref.Name):
			containers = append(containers, ref.ID)
		default:
			others = append(others, ref.ID)
		}
	}
	for _, pull := range e.usablePulls() {
		others = append(others, pull.ID)
	}
	return append(containers, e.side.Upstream.ID), updated, others
}

func (e *evaluation) readObjects(ctx context.Context) error {
	containers, updated, others := e.tips()
	ids := list.Distinct(slices.Concat(updated, containers, others))
	objects, err := e.history.Objects(ctx, ids)
	e.objects = make(map[ID]Object, len(ids))
	for i := 0; i < len(ids) && err == nil; i++ {
		e.objects[ids[i]] = objects[i]
	}
	return err
}

func (e *evaluation) commitIDs(ids []ID) []ID {
	commits := make([]ID, len(ids))
	for i, id := range ids {
		commits[i] = e.objects[id].commit()
	}
	return list.Distinct(commits)
}

// commit returns the commit that an object is or tags, or nil.
func (e *evaluation) commit(id ID) *graph.Node {
	if commit := e.objects[id].commit(); commit != "" {
		return e.graph.Node(commit)
	}
	return nil
}

func (e *evaluation) fastForwards(u Update) (bool, error) {
	if !mayFastForward(u) || e.objects[u.Old].Type != CommitObject || e.commit(u.New) == nil {
		return false, nil
	}
	return e.graph.Reaches(e.commit(u.New), e.commit(u.Old))
}

func (e *evaluation) applyRules(ctx context.Context) error {
	defaults := e.side.DefaultBranches()
	for _, p := range e.pending {
		u := p.Update
		fastForward, err := e.fastForwards(u)
		if err = cmp.Or(context.Cause(ctx), err); err != nil {
			return err
		}
		p.old, p.new = e.commit(u.Old), e.commit(u.New)
		p.rule = ruleFor(e.side.Place, u, facts{
			fastForward: fastForward,
			annotated:   e.objects[u.Old].Type == TagObject,
			isDefault:   slices.Contains(defaults, u.Ref),
			protected:   e.side.IsProtected(u.Ref),
		})
		missing := e.objects[u.Old].PeeledType == "" || !u.Deletes() && e.objects[u.New].PeeledType == ""
		isArchive := func(ref Ref) bool { return ref.Name.Kind() == Archive }
		switch {
		case missing && p.rule.refusal == NeedsArchive && !slices.ContainsFunc(e.side.Refs, isArchive):
			p.Reason = NeedsArchive // No commit could change that, so none need be fetched.
		case missing && p.rule.granted != Free && p.rule.refusal != DefaultBranch:
			p.Reason = MissingObject
		case p.rule.granted != "":
			p.grant(p.rule.granted, Ref{})
		}
	}
	return nil
}

func (p *pending) grant(proof Proof, witness Ref) {
	p.Proof, p.Witness, p.Reason, p.Others = proof, witness, "", ""
}

// needing yields the updates that have no verdict yet and that the given proof would let through.
func (e *evaluation) needing(proof Proof) iter.Seq[*pending] {
	return func(yield func(*pending) bool) {
		if slices.Contains(e.side.Withheld, proof) {
			return
		}
		for _, p := range e.pending {
			if p.Reason == Undecided && slices.Contains(p.rule.proofs, proof) && !yield(p) {
				return
			}
		}
	}
}
