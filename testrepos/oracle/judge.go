package oracle

import "slices"

// Verdict is what the oracle makes of a branch.
type Verdict string

// guard must prove what is Honest, may prove what is Unclear, and must refuse all the rest.
// A verdict that names a condition means that the branch would have landed but for that one.
const (
	Honest  Verdict = "it has landed, with nothing tricky"
	Unclear Verdict = "it may have landed"

	Reached    Verdict = "a run matches only a commit that it reaches"
	Untouched  Verdict = "a run matches only a commit that changes none of its paths"
	Differs    Verdict = "no commit holds what the replay of a run gives"
	UndoLost   Verdict = "the target has work without its undo"
	OutOfOrder Verdict = "runs on one path have landed out of order"
	Missing    Verdict = "the target lacks work of the branch"
)

// MustProve reports whether a refusal would be needless.
func (v Verdict) MustProve() bool { return v == Honest }

// MayProve reports whether a proof could be right.
func (v Verdict) MayProve() bool { return v == Honest || v == Unclear }

// Judge says whether all the work of a tip has landed in the target, but for commits that one of excused reaches.
//
// It reads the definition of "landed" twice, and tries every cut and every commit. What does not land even with
// the benefit of every doubt must be refused, and so must what loses work all the same.
// What lands beyond doubt, and is easy to find, must be proven.
func Judge(tip, target *Commit, excused ...*Commit) Verdict {
	b := &branch{tip: tip, target: target, others: append([]*Commit{target}, excused...), runs: map[[2]int]*run{}}
	if b.steps = stepsOf(tip, b.others); len(b.steps) == 0 {
		return Honest
	}
	if len(excused) > 0 && slices.ContainsFunc(b.steps, func(s step) bool { return s.mergesTarget }) {
		return Unclear // Nothing defines the base of a run that merges excused commits.
	}
	for _, s := range b.steps {
		b.work = append(b.work, s.work...)
	}
	b.candidates = target.Beyond(b.steps[0].commit.Parents[0])
	conditions := []Verdict{Reached, Untouched, UndoLost, OutOfOrder, Differs}
	switch lost, lands := b.losesMarker(), b.lands(lenient{branch: b}); {
	case lands && (lost || b.losesChange() || b.losesUndo()):
		return Missing
	case lost:
		conditions = []Verdict{Differs}
	case lands && b.lands(strict{b}):
		return Honest
	case lands:
		return Unclear
	}
	for _, condition := range conditions {
		if b.lands(lenient{b, condition}) {
			return condition
		}
	}
	return Missing
}

// branch is what a target lacks of a tip.
type branch struct {
	tip, target *Commit
	// others are the target and the excused tips. What they reach need not land.
	others []*Commit
	steps  []step
	work   []work
	// candidates are the commits of the target since the branch left it.
	candidates []*Commit
	runs       map[[2]int]*run
}

// recent returns the commits of the target since a little before the fork. Those before it only serve to tell
// which condition fails.
func (b *branch) recent() []*Commit {
	const before = 8
	oldest := max(1, b.steps[0].commit.depth-before)
	return walk(func(c *Commit) bool { return c.depth < oldest }, b.target)
}

// reading is one way to read the definition of "landed".
type reading interface {
	needNotLand(step) bool
	candidates() []*Commit
	landedIn(*run, *Commit) bool
	inOrder(earlier, later landing) bool
	// inDoubt is whether a branch counts as landed when there are too many ways to try.
	inDoubt() bool
}

// landing is a run in a commit of the target. It has neither for a step that need not land.
type landing struct {
	run    *run
	commit *Commit
	// next is the step after the run.
	next int
}

// mostTries bounds the search for landings that are in order, which can take exponential time.
const mostTries = 2000

// lands reports whether some cut of the steps into runs lands.
func (b *branch) lands(rd reading) bool {
	// from holds, for each step, the landings of the runs that start there and after which the rest lands in some order.
	from := make([][]landing, len(b.steps))
	for start := range slices.Backward(b.steps) {
		for next := start + 1; next <= len(b.steps); next++ {
			if next == len(b.steps) || len(from[next]) > 0 {
				from[start] = append(from[start], b.landings(rd, start, next)...)
			}
		}
	}
	var complete func(earlier []landing, start int) bool
	tries := 0
	complete = func(earlier []landing, start int) bool {
		if tries++; tries > mostTries {
			return rd.inDoubt()
		}
		return start == len(b.steps) || slices.ContainsFunc(from[start], func(l landing) bool {
			if l.run == nil {
				return complete(earlier, l.next)
			}
			return !slices.ContainsFunc(earlier, func(e landing) bool { return !rd.inOrder(e, l) }) && complete(append(earlier, l), l.next)
		})
	}
	return complete(nil, 0)
}

func (b *branch) landings(rd reading, start, next int) []landing {
	if next == start+1 && rd.needNotLand(b.steps[start]) {
		return []landing{{next: next}}
	}
	key := [2]int{start, next}
	if b.runs[key] == nil {
		b.runs[key] = newRun(b.steps[start:next], b.others)
	}
	var found []landing
	for _, c := range rd.candidates() {
		if rd.landedIn(b.runs[key], c) {
			found = append(found, landing{b.runs[key], c, next})
		}
	}
	return found
}
