package proof

import (
	"context"
	"fmt"
	"time"
)

// Ordinary reports whether every update is free, at little cost and without a Side.
// False means only that the updates must be judged.
func Ordinary(ctx context.Context, history History, place Place, updates []Update) bool {
	var moves []Update
	var tips []ID
	for _, u := range updates {
		rule, decided := ruleByName(place, u)
		switch {
		case rule.granted == Free:
		case decided || !mayFastForward(u):
			return false
		default:
			moves, tips = append(moves, u), append(tips, u.Old, u.New)
		}
	}
	if len(moves) == 0 {
		return true
	}
	ctx, cancel := withBudget(ctx, len(moves))
	defer cancel()
	g := newGraph(ctx, history, tips, nil)
	defer g.close()
	for _, u := range moves {
		if !g.reaches(g.node(u.New), g.node(u.Old)) {
			return false
		}
	}
	return true
}

// Judge returns a verdict for each update of one operation, in order. It may stop at the cheapest proof.
// No ref that the operation deletes or rewrites vouches for anything.
//
// With an error, the verdicts that it kept from being reached are refusals for the reason [Undecided].
func Judge(ctx context.Context, history History, side Side, updates []Update) ([]Verdict, error) {
	c := newCourt(history, side, updates)
	return c.sit(ctx, c.ancestor, c.retained, c.namedLease, c.sameTag, c.heldLease, c.content, c.carried)
}

// Check returns the verdict for deleting each of the refs on its own, in order. It reports containment whenever
// that holds. Errors are as for [Judge].
func Check(ctx context.Context, history History, side Side, refs []Ref) ([]Verdict, error) {
	updates := make([]Update, len(refs))
	for i, ref := range refs {
		updates[i] = Update{Ref: ref.Name, Old: ref.ID}
	}
	c := newCourt(history, side, updates)
	c.separately = true
	return c.sit(ctx, c.ancestor, c.attribute, c.content, c.retained, c.sameTag)
}

// The time in which the proofs of one operation must be found. A caller's own deadline may shorten it.
const (
	budget       = 30 * time.Second
	budgetPerRef = 20 * time.Millisecond
)

func withBudget(ctx context.Context, refs int) (context.Context, context.CancelFunc) {
	limit := (budget + time.Duration(refs)*budgetPerRef).Round(time.Second)
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("the time budget of %s is spent", limit))
}
