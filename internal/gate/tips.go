package gate

import (
	"context"
	"slices"

	"guard.example/guard/proof"
)

// CheckTips is Check for refs that may be of any kind, such as a detached HEAD. One whose deletion the hooks would pass
// over needs the proof that a branch would.
func (g Gate) CheckTips(ctx context.Context, side proof.Side, refs []proof.Ref) (Decision, error) {
	standIns := slices.Clone(refs)
	for i, ref := range refs {
		if !ref.Name.HoldsWork() {
			standIns[i].Name = proof.Branch.Ref(" " + string(ref.Name)) // No branch has a space in its name.
		}
	}
	d, err := g.Check(ctx, side, standIns)
	for i := range d.Verdicts {
		d.Verdicts[i].Update.Ref = refs[i].Name
	}
	return d, err
}
