package keep

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/state"
	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

// match is what a name or an id finds.
type match struct {
	// choices are the tips that it may mean, the best first.
	choices []Source
	// related are the other tips of the same ref.
	related []Source
}

// mayMissAnArchive reports whether the choice is the first of several archives. Only the log says whether fix-2 was made
// for fix, or for a branch of that very name.
func (m match) mayMissAnArchive() bool {
	return m.choices[0].Archive != "" && slices.ContainsFunc(m.related, func(s Source) bool { return numberedAfter(s.Archive, m.choices[0].Ref) })
}

// find looks a ref or an id up.
func find(ctx context.Context, repo *git.Repo, refOrID string) (match, error) {
	f, log := filterFor(refOrID), &namelessLog{dir: state.In(repo.CommonDir)}
	m, err := findAmong(ctx, repo, log, f)
	if err != nil || m.choices[0].Ref == "" || f.passesName(m.choices[0].Ref) {
		return m, err
	}
	// Only now is it known whose other tips are wanted. Given the whole id, the search for them ends sooner.
	f.prefix = string(m.choices[0].ID)
	f.bases = append(f.bases, path.Base(string(m.choices[0].Ref)))
	again, err := findAmong(ctx, repo, log, f)
	return match{choices: m.choices, related: again.related}, err
}

// findAmong returns at least one choice, or an error. The log may be long, so it is read only for what the wrappers cannot say.
func findAmong(ctx context.Context, repo *git.Repo, log *namelessLog, f filter) (match, error) {
	wrappers, err := listWrappers(ctx, repo, f)
	if err != nil {
		return match{}, err
	}
	archives, err := listArchives(ctx, repo)
	if err != nil {
		return match{}, err
	}
	// A log that cannot be read matters only if nothing is found without it.
	records, logErr := log.records(wrappers, f)
	// An expired branch that is named after a ticket's number may well be the start of some other tip's id.
	if f.prefix != "" && len(f.prefix) < printedAbbrev && resolveName(sources(wrappers, records), archives, f.typed) == "" {
		if named, _ := recordsNaming(log.dir, filter{typed: f.typed}); len(named) > 0 {
			records = named
		}
	}
	if m, err := search(sources(wrappers, records), archives, f.typed); err != nil || len(m.choices) > 0 && !m.mayMissAnArchive() {
		return m, err
	}
	// The wrapper may have expired, and git not have discarded the tip yet. Or a numbered archive holds it.
	records, err = recordsNaming(log.dir, f)
	logErr = cmp.Or(logErr, err)
	if m, err := search(sources(wrappers, records), archives, f.typed); err != nil || len(m.choices) > 0 {
		return m, err
	}
	if choices, err := findNameless(ctx, repo, wrappers, f); err != nil || len(choices) > 0 {
		return match{choices: choices}, err
	}
	unknown := fmt.Errorf("%w %s: no kept tip or archive has that name or id; see guard log", ErrUnknown, text.Escape(f.typed))
	return match{}, cmp.Or(logErr, unknown)
}

// search takes kept tips that are the newest first.
func search(kept, archives []Source, refOrID string) (match, error) {
	ref := resolveName(kept, archives, refOrID)
	if ref == "" {
		return searchIDs(kept, archives, refOrID)
	}
	var m match
	m.related = tipsOf(ref, kept, archives)
	m.choices = slices.DeleteFunc(slices.Clone(m.related), func(s Source) bool { return s.Earlier || s.Ref != ref })
	if i := slices.IndexFunc(archives, func(s Source) bool { return s.Archive == ref }); len(m.choices) == 0 && i >= 0 {
		return match{choices: archives[i : i+1], related: tipsOf(archives[i].Ref, kept, archives)}, nil
	}
	return m, nil
}

func searchIDs(kept, archives []Source, typed string) (match, error) {
	choices, err := withID(slices.Concat(kept, archives), typed)
	if err != nil || len(choices) == 0 {
		return match{}, err
	}
	slices.SortStableFunc(choices, ownFirst)
	if choices[0].Ref == git.Stash { // One stash is no other state of the next.
		return match{choices: choices}, nil
	}
	return match{choices: choices, related: tipsOf(choices[0].Ref, kept, archives)}, nil
}

// resolveName returns the ref that a typed name means, or "" if there is no tip of that name.
func resolveName(kept, archives []Source, typed string) proof.RefName {
	spellings := git.Spellings(typed)
	for _, name := range spellings {
		is := func(s Source) bool { return s.Ref == name || s.Archive == name }
		if slices.ContainsFunc(kept, is) {
			return name
		}
		// An archive's name does not say whether a commit was a branch's or a lightweight tag's. A kept tip does.
		if i := slices.IndexFunc(archives, is); i >= 0 && !slices.ContainsFunc(kept, func(s Source) bool {
			return s.ID == archives[i].ID && s.Ref.Kind() == proof.Tag && slices.Contains(spellings, s.Ref)
		}) {
			return name
		}
		if name.Kind() == proof.Tag && slices.ContainsFunc(archives, func(s Source) bool { return s.Archive.Short() == name.Short() }) {
			return name
		}
	}
	return ""
}

// tipsOf returns the tips of a ref and of its archives: the repository's own before a remote's, and then the newest first.
func tipsOf(ref proof.RefName, kept, archives []Source) []Source {
	archive := proof.Archive.Ref(ref.Short())
	tips := slices.DeleteFunc(slices.Clone(kept), func(s Source) bool { return s.Ref != ref && s.Ref != archive })
	for _, a := range archives {
		if a.Archive == archive && ref.Kind() == proof.Tag {
			a.Ref = ref
		}
		if a.Ref != ref && !numberedAfter(a.Archive, ref) {
			continue
		}
		older := slices.IndexFunc(tips, func(s Source) bool { return s.Time.Before(a.Time) })
		if older < 0 {
			older = len(tips)
		}
		tips = slices.Insert(tips, older, a)
	}
	slices.SortStableFunc(tips, ownFirst)
	return tips
}

func ownFirst(a, b Source) int {
	switch {
	case a.Remote == "" && b.Remote != "":
		return -1
	case a.Remote != "" && b.Remote == "":
		return 1
	}
	return 0
}

// minAbbrev is git's own limit on abbreviating, and printedAbbrev is the least that git or guard prints.
const minAbbrev, printedAbbrev = 4, 7

// withID returns the sources of the one tip whose id starts as typed.
func withID(all []Source, typed string) ([]Source, error) {
	var found []Source
	prefix := strings.ToLower(typed)
	for _, s := range all {
		switch {
		case len(prefix) < minAbbrev || !strings.HasPrefix(string(s.ID), prefix):
		case len(found) > 0 && found[0].ID != s.ID:
			return nil, fmt.Errorf("%w %s: it could mean %s or %s", ErrUnknown, typed, found[0].ID, s.ID)
		default:
			found = append(found, s)
		}
	}
	return found, nil
}
