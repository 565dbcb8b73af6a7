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
	// Where case is ignored, only the whole list shows which other spellings an update would take with it.
	if r.Place == proof.KeepOnly || g.Namespace != "" || len(r.Updates) > fewUpdates ||
		g.Repo.IgnoresCase() || !g.Repo.HasMoreRefs(ctx, manyRefs) {
		return Decision{}, false
	}
	side, err := g.defaultsSide(ctx, r.Place)
	if err == nil {
		side, err = g.WithSettings(side)
	}
	if err != nil {
		return Decision{}, false
	}
	r.Owners = nil // Their record is checked against every ref.
	d := g.judgeOwn(ctx, partial(side), r)
	return d, d.Allowed()
}

// decideRemoteByDefaults is decideByDefaults for a remote. Its refs have been listed, but their commits need not be read.
func (g Gate) decideRemoteByDefaults(ctx context.Context, side proof.Side, updates []proof.Update) (_ Decision, proven bool) {
	holdingWork := 0
	for _, ref := range side.Refs {
		if ref.Name.HoldsWork() {
			holdingWork++
		}
	}
	if holdingWork <= manyRefs || len(updates) > fewUpdates {
		return Decision{}, false
	}
	// The default branch has one of the usual names, or a symbolic ref leads to it.
	wanted := map[proof.RefName]bool{}
	for _, name := range usualDefaults(side.InitBranch) {
		wanted[name] = true
	}
	for name, target := range symbolicTargets(side.Refs) {
		wanted[name], wanted[target] = true, true
	}
	side.Refs = slices.DeleteFunc(slices.Clone(side.Refs), func(ref proof.Ref) bool { return !wanted[ref.Name] })
	d := g.judge(ctx, partial(side), updates)
	return d, d.Allowed()
}

// usualDefaults returns the branches that may be the default one if HEAD names none.
func usualDefaults(initBranch string) (names []proof.RefName) {
	for _, short := range proof.UsualDefaults(initBranch) {
		if short != "" {
			names = append(names, proof.Branch.Ref(short))
		}
	}
	return names
}

// defaultsSide is [Gate.OwnSide] with only the refs that decide which branches are the default ones.
func (g Gate) defaultsSide(ctx context.Context, place proof.Place) (proof.Side, error) {
	prefixes := []string{string(proof.Branch)}
	for _, remote := range g.Repo.Config.Remotes() {
		prefixes = append(prefixes, string(proof.Tracking)+remote+"/")
	}
	var names []proof.RefName
	want := func(name proof.RefName) {
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	wantEachCopy := func(short string) {
		for _, prefix := range prefixes {
			want(proof.RefName(prefix + short))
		}
	}
	for _, name := range usualDefaults(g.initBranch()) {
		wantEachCopy(name.Short())
	}
	wantEachCopy(string(git.Head))
	for {
		asked := len(names)
		refs, err := g.namedRefs(ctx, place, names)
		if err != nil {
			return proof.Side{}, err
		}
		for _, ref := range refs {
			want(ref.Target)
			for _, prefix := range prefixes {
				if short, found := strings.CutPrefix(string(ref.Target), prefix); found {
					wantEachCopy(short)
				}
			}
		}
		if len(names) == asked {
			return g.sideOf(ctx, place, refs)
		}
	}
}

// namedRefs is [Gate.listRefs] for whole names.
func (g Gate) namedRefs(ctx context.Context, place proof.Place, names []proof.RefName) ([]proof.Ref, error) {
	inFiles := names
	if g.headIsDefault(place) {
		inFiles = append(slices.Clip(names), git.Head)
	}
	if refs, known := g.Repo.RefsInFiles(inFiles...); known {
		return refs, nil
	}
	patterns := make([]string, len(names))
	for i, name := range names {
		patterns[i] = string(name)
	}
	return g.listRefs(ctx, place, patterns)
}

// partial marks a side that lacks refs. Those are the ones by which retained holds, so it would read thousands of commits in vain.
func partial(side proof.Side) proof.Side {
	side.Partial, side.Withheld = true, append(side.Withheld, proof.Retained)
	return side
}
