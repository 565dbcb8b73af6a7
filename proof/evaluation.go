package proof

import (
	"cmp"
	"context"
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

	verdicts []Verdict
	pending  []*pending
	objects  map[ID]Object
	graph    *graph.Graph
	trees    *tree.Store
	search   *search.Search
	// containers are the lasting default and protected branches, the default ones first.
	containers, archives, lasting *witnesses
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
}

// step does one thing for every update that is still undecided, such as trying one proof.
type step func(context.Context) error

func newEvaluation(history History, side Side, updates []Update) *evaluation {
	e := &evaluation{history: history, side: side, verdicts: make([]Verdict, len(updates))}
	for i, u := range updates {
		rule, decided := ruleByName(side.Place, u)
		e.verdicts[i] = Verdict{Update: u, Proof: rule.granted, Reason: rule.refusal}
		if !decided {
			e.verdicts[i].Reason = Undecided
			e.pending = append(e.pending, &pending{Verdict: &e.verdicts[i]})
		}
	}
	return e
}

// run tries the proofs in order. It returns an error only with a verdict that is undecided.
func (e *evaluation) run(ctx context.Context, proofs ...step) ([]Verdict, error) {
	if len(e.pending) == 0 {
		return e.verdicts, nil
	}
	ctx, cancel := withBudget(ctx, len(e.pending))
	defer cancel()
	if err := e.openHistory(ctx); err != nil {
		return e.verdicts, err
	}
	defer e.graph.Close()
	var failure, cause error
	for _, step := range slices.Concat([]step{e.applyRules, e.findWitnesses}, proofs, []step{e.refuseTheRest}) {
		if failure = step(ctx); failure != nil {
			break
		}
	}
	for _, p := range e.pending {
		if p.Reason == Undecided && p.fallback != "" {
			p.grant(p.fallback, Ref{})
		}
		if p.Reason == Undecided {
			cause = cmp.Or(cause, p.unfinished, failure)
		}
	}
	return e.verdicts, cause
}

// openHistory looks up every object that a verdict may rest on, and opens the graph on those that exist.
func (e *evaluation) openHistory(ctx context.Context) error {
	var subjects, others []ID
	for _, v := range e.verdicts {
		if v.Reason == Undecided || mayFastForward(v.Update) && e.side.canVouch(Ref{Name: v.Update.Ref}) {
			subjects = append(append(subjects, v.Update.Old, v.Update.New), e.side.Leases[v.Update.Ref].Held...)
		}
	}
	defaults := e.side.DefaultBranches()
	for _, ref := range e.side.Refs {
		switch {
		case !e.side.canVouch(ref):
		case slices.Contains(defaults, ref.Name), e.side.protectsBranch(ref.Name):
			subjects = append(subjects, ref.ID)
		default:
			others = append(others, ref.ID)
		}
	}
	ids := list.Distinct(slices.Concat(subjects, others))
	objects, err := e.history.Objects(ctx, ids)
	if err != nil {
		return err
	}
	e.objects = make(map[ID]Object, len(ids))
	for i, id := range ids {
		e.objects[id] = objects[i]
	}
	e.graph = graph.Open(ctx, e.history, e.commitIDs(subjects), e.commitIDs(others))
	e.trees = tree.NewStore(e.history)
	e.search = search.New(e.trees)
	return nil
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
		switch {
		case missing && p.rule.granted != Free && p.rule.refusal != DefaultBranch:
			p.Reason = MissingObject
		case p.rule.granted != "":
			p.grant(p.rule.granted, Ref{})
		}
	}
	return nil
}

func (p *pending) grant(proof Proof, witness Ref) {
	p.Proof, p.Witness, p.Reason = proof, witness, ""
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
