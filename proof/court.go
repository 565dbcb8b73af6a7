package proof

import (
	"context"
	"iter"
	"slices"
)

// court takes the updates of one operation through the proofs together, so that history is read once for all.
type court struct {
	history History
	side    Side
	// separately judges each update as if the others did not happen.
	separately bool

	verdicts []Verdict
	claims   []*claim
	objects  map[ID]Object
	graph    *graph
	search   *search
	// containers are the lasting default and protected branches, the default ones first.
	containers, archives, lasting *witnesses
}

// claim is an update that needs a look at history.
type claim struct {
	*Verdict
	rule rule
	// old and new are the commits that the two values are or tag, or nil.
	old, new *node
	// fallback is a proof that holds, and counts only if no other does.
	fallback Proof
}

// hearing tries one proof on every claim that is still open.
type hearing func(context.Context) error

func newCourt(history History, side Side, updates []Update) *court {
	c := &court{history: history, side: side, verdicts: make([]Verdict, len(updates))}
	for i, u := range updates {
		rule, decided := ruleByName(side.Place, u)
		c.verdicts[i] = Verdict{Update: u, Proof: rule.granted, Reason: rule.refusal}
		if !decided {
			c.verdicts[i].Reason = Undecided
			c.claims = append(c.claims, &claim{Verdict: &c.verdicts[i]})
		}
	}
	return c
}

func (c *court) sit(ctx context.Context, hearings ...hearing) ([]Verdict, error) {
	if len(c.claims) == 0 {
		return c.verdicts, nil
	}
	ctx, cancel := withBudget(ctx, len(c.claims))
	defer cancel()
	if err := c.readHistory(ctx); err != nil {
		return c.verdicts, err
	}
	defer c.graph.close()
	var err error
	for _, hear := range slices.Concat([]hearing{c.applyRules, c.callWitnesses}, hearings, []hearing{c.refuseTheRest}) {
		if err = hear(ctx); err == nil {
			err = c.graph.err
		}
		if err != nil {
			break
		}
	}
	for _, cl := range c.claims {
		if cl.Reason == Undecided && cl.fallback != "" {
			cl.grant(cl.fallback, Ref{})
		}
	}
	if slices.ContainsFunc(c.claims, func(cl *claim) bool { return cl.Reason == Undecided }) {
		return c.verdicts, err
	}
	return c.verdicts, nil
}

// readHistory looks up every object that a verdict may rest on, and opens the graph on those that exist.
func (c *court) readHistory(ctx context.Context) error {
	var subjects, others []ID
	for _, v := range c.verdicts {
		if v.Reason == Undecided || mayFastForward(v.Update) && c.side.canVouch(Ref{Name: v.Update.Ref}) {
			subjects = append(append(subjects, v.Update.Old, v.Update.New), c.side.Leases[v.Update.Ref].Held...)
		}
	}
	defaults := c.side.DefaultBranches()
	for _, ref := range c.side.Refs {
		switch {
		case !c.side.canVouch(ref):
		case slices.Contains(defaults, ref.Name), c.side.protectsBranch(ref.Name):
			subjects = append(subjects, ref.ID)
		default:
			others = append(others, ref.ID)
		}
	}
	ids := distinct(slices.Concat(subjects, others))
	objects, err := c.history.Objects(ctx, ids)
	if err != nil {
		return err
	}
	c.objects = make(map[ID]Object, len(ids))
	for i, id := range ids {
		c.objects[id] = objects[i]
	}
	c.graph = newGraph(ctx, c.history, c.commitIDs(subjects), c.commitIDs(others))
	c.search = newSearch(c.history, c.graph)
	return nil
}

func (c *court) commitIDs(ids []ID) []ID {
	commits := make([]ID, len(ids))
	for i, id := range ids {
		commits[i] = c.objects[id].commit()
	}
	return distinct(commits)
}

// distinct returns the values that are not zero, each once, in their first order.
func distinct[T comparable](values []T) []T {
	var zero T
	seen := map[T]bool{zero: true}
	return slices.DeleteFunc(slices.Clone(values), func(value T) bool {
		repeated := seen[value]
		seen[value] = true
		return repeated
	})
}

// commit returns the commit that an object is or tags, or nil.
func (c *court) commit(id ID) *node {
	if commit := c.objects[id].commit(); commit != "" {
		return c.graph.node(commit)
	}
	return nil
}

func (c *court) fastForwards(u Update) bool {
	return mayFastForward(u) && c.objects[u.Old].Type == CommitObject &&
		c.commit(u.New) != nil && c.graph.reaches(c.commit(u.New), c.commit(u.Old))
}

func (c *court) applyRules(ctx context.Context) error {
	defaults := c.side.DefaultBranches()
	for _, cl := range c.claims {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		u := cl.Update
		cl.old, cl.new = c.commit(u.Old), c.commit(u.New)
		cl.rule = ruleFor(c.side.Place, u, facts{
			fastForward: c.fastForwards(u),
			annotated:   c.objects[u.Old].Type == TagObject,
			isDefault:   slices.Contains(defaults, u.Ref),
			protected:   c.side.IsProtected(u.Ref),
		})
		missing := c.objects[u.Old].PeeledType == "" || !u.Deletes() && c.objects[u.New].PeeledType == ""
		switch {
		case missing && cl.rule.granted != Free && cl.rule.refusal != DefaultBranch:
			cl.Reason = MissingObject
		case cl.rule.granted != "":
			cl.grant(cl.rule.granted, Ref{})
		}
	}
	return nil
}

func (cl *claim) grant(proof Proof, witness Ref) {
	cl.Proof, cl.Witness, cl.Reason = proof, witness, ""
}

// open yields the claims that have no verdict yet and that the given proof would let through.
func (c *court) open(proof Proof) iter.Seq[*claim] {
	return func(yield func(*claim) bool) {
		if slices.Contains(c.side.Withheld, proof) {
			return
		}
		for _, cl := range c.claims {
			if cl.Reason == Undecided && slices.Contains(cl.rule.proofs, proof) && !yield(cl) {
				return
			}
		}
	}
}

// shownCommits is how many of the commits at stake a verdict names.
const shownCommits = 3

// refuseTheRest gives its reason to each claim without a proof. A commit is at stake in the first claim that drops it.
func (c *court) refuseTheRest(ctx context.Context) error {
	counted := map[*node]bool{}
	for _, cl := range c.claims {
		if cl.Reason != Undecided || cl.fallback != "" {
			continue
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if cl.old != nil && cl.rule.refusal == Unproven {
			c.countStake(cl, counted)
		}
		if c.graph.err == nil {
			cl.Reason = cl.rule.refusal
		}
	}
	return nil
}

func (c *court) countStake(cl *claim, counted map[*node]bool) {
	stays := newReach(c.graph, c.seenBy(cl)...)
	walk(cl.old, func(n *node) bool {
		if _, held := c.lasting.holding(n, cl.Update.Ref); held || counted[n] || cl.new != nil && stays.has(n) {
			return false
		}
		counted[n] = true
		if cl.AtStake++; cl.AtStake <= shownCommits {
			cl.Newest = append(cl.Newest, n.id)
		}
		return true
	})
}
