package keep

import (
	"context"
	"errors"
	"slices"

	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/state"
	"guard.example/guard/proof"
)

// The first release wrote no names into its wrappers. Only the log has those.

// namelessLog is the log as the record of nameless wrappers.
type namelessLog struct {
	dir state.Dir
	// end is where their records end, once that is known. It holds for a further search, which wants no newer wrappers.
	end *int64
}

// records returns those that name the tips of nameless wrappers, as far as the filter wants them.
func (l *namelessLog) records(wrappers []wrapper, f filter) (records []audit.Record, _ error) {
	newest := slices.IndexFunc(wrappers, func(w wrapper) bool { return w.nameless })
	if newest < 0 {
		return nil, nil
	}
	ids, s := namelessIDs(wrappers), newSelection(f)
	if l.end == nil {
		l.end = new(audit.EndOfWrappers(l.dir, ids, wrappers[newest].time))
	}
	for r, err := range f.search().AmongWrappers(l.dir, ids, *l.end, func() bool { return s.settled }) {
		if errors.Is(err, audit.ErrDamaged) {
			continue
		}
		if err != nil || s.complete() {
			return records, err
		}
		r.Kept = slices.DeleteFunc(r.Kept, func(id proof.ID) bool { return !s.take(loggedTip(r, id)) })
		if len(r.Kept) > 0 {
			records = append(records, r)
		}
	}
	return records, nil
}

func namelessIDs(wrappers []wrapper) (ids []proof.ID) {
	for _, w := range wrappers {
		if w.nameless {
			ids = append(ids, w.id)
		}
	}
	return ids
}

// findNameless finds a tip by its id, in nameless wrappers whose records are gone.
func findNameless(ctx context.Context, repo *git.Repo, wrappers []wrapper, f filter) ([]Source, error) {
	all, err := namelessSources(ctx, repo.Common().WithoutLazyFetch(), namelessIDs(wrappers), f)
	if err != nil {
		return nil, err
	}
	return withID(all, f.typed)
}

// namelessSources lists the tips of nameless wrappers whose ids pass the filter, without the log.
func namelessSources(ctx context.Context, g git.Git, wrappers []proof.ID, f filter) ([]Source, error) {
	if len(wrappers) == 0 || f.prefix == "" {
		return nil, nil
	}
	var trees, parents []proof.ID
	for _, id := range wrappers {
		trees = append(trees, id+"^{tree}")
	}
	objects, err := g.ReadObjects(ctx, slices.Concat(wrappers, trees)...)
	if err != nil {
		return nil, err
	}
	var all []Source
	for i, id := range wrappers {
		commit, tree := objects[i], objects[len(wrappers)+i]
		own, _ := git.ParseParents(commit)
		parents = append(parents, own...)
		for _, tip := range append(entryNames(tree.Content, git.HashOf(id)), own...) {
			if f.passesID(tip) {
				all = append(all, Source{Tip: Tip{ID: tip}, Wrapper: id, Time: dateOf(commit)})
			}
		}
	}
	read, err := readWrappers(ctx, g, parents, f.mayPass, f.passes)
	if err != nil {
		return nil, err
	}
	inner := namelessIDs(read)
	nested, err := namelessSources(ctx, g, inner, f)
	return append(slices.DeleteFunc(all, func(s Source) bool { return slices.Contains(inner, s.ID) }), nested...), err
}

// entryNames returns the ids that name the entries of a wrapper's tree.
func entryNames(tree []byte, hash git.Hash) (ids []proof.ID) {
	for entry, rest, ok := hash.CutEntry(tree); ok; entry, rest, ok = hash.CutEntry(rest) {
		ids = append(ids, parseIDs(string(entry.Name))...)
	}
	return ids
}
