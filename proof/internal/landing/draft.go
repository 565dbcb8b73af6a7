package landing

import (
	"context"

	"guard.example/guard/proof/internal/graph"
)

// cheapConditions is how many of the conditions, from the first on, look at nothing but a run and a commit.
const cheapConditions = 3

// Draft is a trial of a cut, with the methods of a [Branch] and only the cheap conditions.
// A cut that fails in a draft fails in the branch too. One that holds proves nothing, and the branch knows nothing of it.
type Draft struct {
	branch *Branch
	// ends holds the number of the step after each run, from 0 on.
	ends []int
}

// Draft returns a draft in which nothing has landed yet.
func (b *Branch) Draft() *Draft { return &Draft{b, []int{0}} }

// Next returns the number of the first step after the runs so far.
func (d *Draft) Next() int { return d.ends[len(d.ends)-1] }

// Land reports whether the run from the next step up to end may have landed in the commit.
func (d *Draft) Land(ctx context.Context, end int, commit *graph.Node) (bool, error) {
	c, err := d.branch.compare(ctx, d.Next(), end, commit)
	if c == nil {
		return false, err
	}
	may, err := allHold(ctx, c.conditions()[:cheapConditions])
	if may {
		d.ends = append(d.ends, end)
	}
	return may, err
}

// Skip reports whether the next step need not land.
func (d *Draft) Skip(ctx context.Context) (bool, error) {
	skips, err := d.branch.needNotLand(ctx, d.branch.steps[d.Next()])
	if skips {
		d.ends = append(d.ends, d.Next()+1)
	}
	return skips, err
}

// Retract takes back the last Land or Skip that succeeded.
func (d *Draft) Retract() { d.ends = d.ends[:len(d.ends)-1] }
