package proof

import (
	"context"
	"slices"
)

// setBrokenTipsAside prepares a second try after a failed walk. One walk serves all refs, so one missing commit ends
// it for all. The tips that lead to that commit vouch for nothing, and their updates stay undecided.
// It reports false if there is no point, because the default branch is among them or no other update is left.
func (e *evaluation) setBrokenTipsAside(ctx context.Context) bool {
	containers, updated, others := e.tips()
	if !e.readable(ctx, e.commitIDs(containers)) {
		return false
	}
	broken := e.brokenTips(ctx, e.commitIDs(slices.Concat(updated, others)))
	isBroken := func(id ID) bool { return slices.Contains(broken, e.objects[id].commit()) }
	var rest []*pending
	for _, p := range e.pending {
		if p.Reason == Undecided && !isBroken(p.Update.Old) && !isBroken(p.Update.New) {
			rest = append(rest, &pending{Verdict: p.Verdict})
		}
	}
	for id := range e.objects {
		if isBroken(id) {
			delete(e.objects, id)
		}
	}
	e.pending = rest
	return len(rest) > 0 && ctx.Err() == nil
}

func (e *evaluation) brokenTips(ctx context.Context, tips []ID) []ID {
	switch half := len(tips) / 2; {
	case e.readable(ctx, tips):
		return nil
	case half == 0 || ctx.Err() != nil:
		return tips
	default:
		return slices.Concat(e.brokenTips(ctx, tips[:half]), e.brokenTips(ctx, tips[half:]))
	}
}

func (e *evaluation) readable(ctx context.Context, tips []ID) bool {
	for _, err := range e.history.Commits(ctx, tips) {
		if err != nil {
			return false
		}
	}
	return true
}
