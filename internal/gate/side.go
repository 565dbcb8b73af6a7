package gate

import (
	"context"
	"slices"
	"strings"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// OwnPlace returns the place whose rules a command applies to the repository's own refs. A bare repository with
// linked work trees is a developer's clone, unless it is a server's that deploys into them.
func (g Gate) OwnPlace() proof.Place {
	if r := g.Repo; r.WorkTree == "" && r.Bare() && (!r.HasWorkTrees() || r.ExpectsPushes()) {
		return proof.Server
	}
	return proof.Clone
}

// OwnSide reads the repository's own refs, as the given place sees them.
func (g Gate) OwnSide(ctx context.Context, place proof.Place) (proof.Side, error) {
	if place == proof.KeepOnly {
		return proof.Side{Place: place}, nil // Such a change is never vetoed, so it needs no witness.
	}
	var prefixes []string
	for _, kind := range [...]proof.Kind{proof.Branch, proof.Tag, proof.Archive, proof.Tracking} {
		prefixes = append(prefixes, g.Namespace+string(kind))
	}
	refs, err := g.listRefs(ctx, place, prefixes)
	if err != nil {
		return proof.Side{Place: place}, err
	}
	return g.sideOf(ctx, place, refs)
}

// headIsDefault reports whether the repository's HEAD names its default branch, and not what is checked out.
func (g Gate) headIsDefault(place proof.Place) bool { return place == proof.Server || g.Repo.Bare() }

// listRefs reads the refs that have one of the names, or are under one.
func (g Gate) listRefs(ctx context.Context, place proof.Place, names []string) ([]proof.Ref, error) {
	if g.headIsDefault(place) {
		return g.Repo.Common().RefsAndHead(ctx, g.Namespace, names...)
	}
	return g.Repo.Refs(ctx, names...)
}

// sideOf returns the side that the repository's refs make.
func (g Gate) sideOf(ctx context.Context, place proof.Place, refs []proof.Ref) (side proof.Side, err error) {
	side.Place = place
	if place == proof.Clone {
		side.Remotes, refs, err = g.otherRemotes(ctx, refs)
	}
	if err != nil {
		return side, err
	}
	for _, ref := range refs {
		side.Refs = append(side.Refs, proof.Ref{Name: g.inNamespace(ref.Name), ID: ref.ID, Target: g.inNamespace(ref.Target)})
	}
	return side, nil
}

// otherRemotes returns the remotes that are not the repository itself, and the refs without the tracking refs of those
// that are. Such a ref only echoes a branch, and goes with the next pruning fetch.
func (g Gate) otherRemotes(ctx context.Context, refs []proof.Ref) ([]string, []proof.Ref, error) {
	remotes := g.Repo.Config.Remotes()
	selves, err := g.Repo.SelfRemotes(ctx)
	for _, self := range selves {
		remotes = slices.DeleteFunc(remotes, func(name string) bool { return name == self })
		refs = slices.DeleteFunc(refs, func(ref proof.Ref) bool { return g.Repo.Config.Tracks(self, ref.Name) })
	}
	return remotes, refs, err
}

// withOtherSpellings adds, to the updates of the repository's own refs, those of the refs that share a file with them.
func (g Gate) withOtherSpellings(ctx context.Context, side proof.Side, updates []proof.Update) ([]proof.Update, error) {
	all, spellings, updated := slices.Clone(updates), git.ByFoldedName(side.Refs), namesOf(updates)
	for _, u := range updates {
		refs := spellings[git.Fold(u.Ref)]
		shared, err := g.Repo.ShareAFile(ctx, g.Namespace, refs)
		if err != nil {
			return updates, err
		}
		for _, ref := range refs {
			if shared && !updated[ref.Name] && ref.Target == "" {
				all, updated[ref.Name] = append(all, proof.Update{Ref: ref.Name, Old: ref.ID, New: u.New}), true
			}
		}
	}
	return all, nil
}

// inNamespace returns a ref's name as it is seen from inside the namespace.
func (g Gate) inNamespace(name proof.RefName) proof.RefName {
	return proof.RefName(strings.TrimPrefix(string(name), g.Namespace))
}

func namesOf(updates []proof.Update) map[proof.RefName]bool {
	names := make(map[proof.RefName]bool, len(updates))
	for _, u := range updates {
		names[u.Ref] = true
	}
	return names
}
