package proof

import (
	"context"
	"errors"
	"fmt"
	"time"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/list"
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
	g := graph.Open(ctx, history, tips, nil)
	defer g.Close()
	// After a failed read the updates are judged, which meets the failure again and reports it.
	ordinary, _ := list.All(moves, func(u Update) (bool, error) { return g.Reaches(g.Node(u.New), g.Node(u.Old)) })
	return ordinary
}

// Judge returns a verdict for each update of one operation, in order. It may stop at the cheapest proof.
// No ref that the operation deletes or rewrites vouches for anything.
//
// With an error, the verdicts that it kept from being reached are refusals for the reason [Undecided].
func Judge(ctx context.Context, history History, side Side, updates []Update) ([]Verdict, error) {
	ctx, cancel := withBudget(ctx, len(updates)) // It covers both tries.
	defer cancel()
	// Most leases need one entry of a reflog. The first try ends before any search if one needs more.
	verdicts, err := (&evaluation{history: history, side: side, cutsReflogs: true}).judge(ctx, updates)
	if errors.Is(err, errReflogsCut) {
		return (&evaluation{history: history, side: side}).judge(ctx, updates)
	}
	return verdicts, err
}

func (e *evaluation) judge(ctx context.Context, updates []Update) ([]Verdict, error) {
	return e.run(ctx, updates,
		e.ancestor, e.retained, e.pulled, e.namedLease, e.movedTag, e.heldLease, e.content, e.carried, e.carriedElsewhere, e.earlierState,
		e.own, e.refuseTheRest, e.countDropped, e.nameNearMisses(shownRefs))
}

// Check returns the verdict for deleting each of the refs on its own, in order. It reports containment whenever
// that holds. Errors are as for [Judge], and a ref that cannot be decided does not hold up the others.
func Check(ctx context.Context, history History, side Side, refs []Ref) ([]Verdict, error) {
	e := evaluation{history: history, side: side, separately: true}
	return e.run(ctx, deletions(refs),
		e.ancestor, e.nameMerges, e.content, e.earlierState, e.retained, e.pulled, e.carriedElsewhere,
		e.refuseTheRest, e.nameNearMisses(tabledRefs))
}

// How many refused deletions get a near miss: those that a refusal shows, and those of a table that anyone would read.
const shownRefs, tabledRefs = 5, 100

func deletions(refs []Ref) []Update {
	updates := make([]Update, len(refs))
	for i, ref := range refs {
		updates[i] = Update{Ref: ref.Name, Old: ref.ID}
	}
	return updates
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
