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
func (g Gate) sideOf(ctx context.Context, place proof.Place, refs []proof.Ref) (proof.Side, error) {
	side := proof.Side{Place: place}
	for _, ref := range refs {
		side.Refs = append(side.Refs, proof.Ref{Name: g.inNamespace(ref.Name), ID: ref.ID, Target: g.inNamespace(ref.Target)})
	}
	if place != proof.Clone {
		return side, nil
	}
	// The tracking ref of a remote that is the repository itself only echoes a branch, and goes with the next pruning fetch.
	selves, err := g.Repo.SelfRemotes(ctx)
	if err != nil {
		return proof.Side{Place: place}, err
	}
	side.Remotes = g.Repo.Config.Remotes()
	return g.WithoutRemotes(side, selves), nil
}

// WithoutRemotes takes some remotes and their tracking refs out of a clone's side.
func (g Gate) WithoutRemotes(side proof.Side, names []string) proof.Side {
	for _, remote := range names {
		side.Remotes = slices.DeleteFunc(side.Remotes, func(name string) bool { return name == remote })
		side.Refs = slices.DeleteFunc(side.Refs, func(ref proof.Ref) bool { return g.Repo.Config.Tracks(remote, ref.Name) })
	}
	return side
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
