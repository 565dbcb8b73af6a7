package gate

import (
	"context"
	"slices"
	"strings"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// A repository of more than manyRefs takes longer to list than to judge twice, if there are at most fewUpdates.
// Elsewhere the whole list is worth having: a proof by another ref is quick, and the count of dropped commits exact.
const manyRefs, fewUpdates = 1000, 8

// decideByDefaults proves updates of a large repository with no refs but its default branches. A ref that is left out
// could only have vouched, so what this allows the whole list allows too. Whatever keeps it from a proof is met again
// in the full decision.
func (g Gate) decideByDefaults(ctx context.Context, r Request) (_ Decision, proven bool) {
	if r.Place == proof.KeepOnly || g.Namespace != "" || len(r.Updates) > fewUpdates || !g.Repo.HasMoreRefs(ctx, manyRefs) {
		return Decision{}, false
	}
	for _, u := range r.Updates {
		// Only the whole list shows which other spellings the update would take with it.
		if ignores, err := g.Repo.IgnoresCase(ctx, g.Namespace, u.Ref); ignores || err != nil {
			return Decision{}, false
		}
	}
	side, err := g.defaultsSide(ctx, r.Place)
	if err == nil {
		side, err = g.WithSettings(side)
	}
	if err != nil {
		return Decision{}, false
	}
	r.Owners = nil // Their record is checked against every ref.
	d := g.judgeOwn(ctx, withoutRetained(side), r)
	return d, d.Allowed()
}

// defaultsSide is [Gate.OwnSide] with only the refs that decide which branches are the default ones.
func (g Gate) defaultsSide(ctx context.Context, place proof.Place) (proof.Side, error) {
	var names []string
	prefixes := []string{string(proof.Branch)}
	for _, remote := range g.Repo.Config.Remotes() {
		prefixes = append(prefixes, string(proof.Tracking)+remote+"/")
	}
	want := func(short string) {
		for _, prefix := range prefixes {
			if short != "" && !slices.Contains(names, prefix+short) {
				names = append(names, prefix+short)
			}
		}
	}
	for _, short := range append(proof.UsualDefaults(g.initBranch()), string(git.Head)) {
		want(short)
	}
	for {
		asked := len(names)
		side, err := g.sideOf(ctx, place, names)
		for _, ref := range side.Refs {
			if ref.Target != "" && !slices.Contains(names, string(ref.Target)) {
				names = append(names, string(ref.Target))
			}
			for _, prefix := range prefixes {
				if short, found := strings.CutPrefix(string(ref.Target), prefix); found {
					want(short)
				}
			}
		}
		if len(names) == asked || err != nil {
			return side, err
		}
	}
}

// withoutRetained is for a side that lacks the refs by which that proof holds. It would read thousands of commits in vain.
func withoutRetained(side proof.Side) proof.Side {
	side.Withheld = append(side.Withheld, proof.Retained)
	return side
}
