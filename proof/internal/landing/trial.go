package landing

import (
	"context"

	"guard.example/guard/proof/internal/graph"
)

// Trial tries a cut, with the methods of a [Branch] and only the cheap conditions.
// A cut that fails in a trial fails in the branch too. One that holds proves nothing, and the branch knows nothing of it.
type Trial struct {
	branch *Branch
	// ends holds the number of the step after each run, from 0 on.
	ends []int
}

// Trial returns a trial in which nothing has landed yet.
func (b *Branch) Trial() *Trial { return &Trial{b, []int{0}} }

// Next returns the number of the first step after the runs so far.
func (t *Trial) Next() int { return t.ends[len(t.ends)-1] }

// Land reports whether the run from the next step up to end may have landed in the commit.
func (t *Trial) Land(ctx context.Context, end int, commit *graph.Node) (bool, error) {
	c, err := t.branch.compare(ctx, t.Next(), end, commit)
	if c == nil {
		return false, err
	}
	may, err := allHold(ctx, c.cheapConditions())
	if may {
		t.ends = append(t.ends, end)
	}
	return may, err
}

// Skip reports whether the next step need not land.
func (t *Trial) Skip(ctx context.Context) (bool, error) {
	skips, err := t.branch.needNotLand(ctx, t.branch.steps[t.Next()])
	if skips {
		t.ends = append(t.ends, t.Next()+1)
	}
	return skips, err
}

// Retract takes back the last Land or Skip that succeeded.
func (t *Trial) Retract() { t.ends = t.ends[:len(t.ends)-1] }
