package keep

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/state"
	"guard.example/guard/proof"
)

// wrapper is a wrapper as it is read back.
type wrapper struct {
	id   proof.ID
	time time.Time
	// tips holds those that its reader wanted.
	tips []Tip
	// nameless says that it names none, as in the first release.
	nameless bool
}

// Names returns the names of the refs that have kept tips, each once. It does not read the log.
func Names(ctx context.Context, repo *git.Repo) ([]proof.RefName, error) {
	wrappers, err := listWrappers(ctx, repo, everyTip)
	var names []proof.RefName
	for _, source := range sources(wrappers, nil) {
		names = append(names, source.Ref)
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

// Holds reports whether a wrapper is still kept.
func Holds(ctx context.Context, repo *git.Repo, wrapper proof.ID) (bool, error) {
	out, err := offline(repo.Common()).Feed(ctx, []byte(Ref+"\n"), "rev-list", "--walk-reflogs", "--ignore-missing", "--stdin")
	return wrapper != "" && strings.Contains(string(out.Stdout), string(wrapper)), err
}

// listWrappers returns the wrappers in the journal and in the reflog, the newest first.
func listWrappers(ctx context.Context, repo *git.Repo, wants func(Tip) bool) ([]wrapper, error) {
	journal, err := readJournal(state.In(repo.CommonDir))
	if err != nil {
		return nil, err
	}
	ids := parseIDs(journal)
	slices.Reverse(ids)
	logged, err := Wrappers(ctx, repo.Common())
	if err != nil {
		return nil, err
	}
	return readWrappers(ctx, offline(repo.Common()), append(ids, logged...), wants)
}

// Wrappers returns the wrappers in the reflog, the newest first.
func Wrappers(ctx context.Context, g git.Git) ([]proof.ID, error) {
	g = offline(g)
	// Once every entry has expired, the ref's own value is gone, and git would not walk its reflog.
	value, err := g.RevParse(ctx, string(Ref)+"^{commit}")
	if value == "" {
		return nil, err
	}
	reflog, err := g.Run(ctx, "rev-list", "--walk-reflogs", string(Ref), "--")
	hash := git.HashOf(proof.ID(value))
	empty := hash.ID(emptyCommit(hash))
	return slices.DeleteFunc(parseIDs(reflog), func(id proof.ID) bool { return id == empty }), err
}

// Roots returns objects that reach all the commits which some wrappers keep. Those in a wrapper's pack may be missing.
func Roots(ctx context.Context, g git.Git, wrappers []proof.ID) ([]proof.ID, error) {
	read, err := readWrappers(ctx, offline(g), wrappers, everyTip)
	roots := slices.Clone(wrappers)
	for _, source := range sources(read, nil) {
		roots = append(roots, source.ID)
	}
	return roots, err
}

// readWrappers passes over the ids that are no wrappers.
func readWrappers(ctx context.Context, g git.Git, ids []proof.ID, wants func(Tip) bool) (wrappers []wrapper, _ error) {
	err := g.VisitObjects(ctx, ids, func(id proof.ID, object git.Object) {
		if w, isWrapper := parseWrapper(id, string(object.Content), wants); isWrapper {
			wrappers = append(wrappers, w)
		}
	})
	return wrappers, err
}

func parseWrapper(id proof.ID, content string, wants func(Tip) bool) (wrapper, bool) {
	header, message, _ := strings.Cut(content, "\n\n")
	_, date, byGuard := strings.Cut(header, "\ncommitter "+name+" <"+email+"> ")
	seconds, err := strconv.ParseInt(strings.TrimSuffix(date, " +0000"), 10, 64)
	if !byGuard || err != nil || !strings.HasPrefix(message, subject) {
		return wrapper{}, false
	}
	w := wrapper{id: id, time: time.Unix(seconds, 0).UTC(), nameless: true}
	for line := range strings.SplitSeq(message, "\n") {
		tip, isTip := parseTip(line)
		if w.nameless = w.nameless && !isTip; isTip && wants(tip) {
			tip, _ = parseTip(strings.Clone(line)) // It would otherwise hold the whole message in memory.
			w.tips = append(w.tips, tip)
		}
	}
	return w, true
}

func namelessIDs(wrappers []wrapper) (ids []proof.ID) {
	for _, w := range wrappers {
		if w.nameless {
			ids = append(ids, w.id)
		}
	}
	return ids
}

// sources lists the tips of the wrappers, in their order. The records of the log name the tips of nameless wrappers,
// and add those whose wrappers have expired.
func sources(wrappers []wrapper, records []audit.Record) []Source {
	var all, expired []Source
	logged := map[proof.ID][]Source{}
	for _, w := range wrappers {
		logged[w.id] = nil
	}
	for _, r := range records {
		for _, id := range r.Kept {
			source := Source{Tip: Tip{ID: id, Ref: r.Ref, Remote: r.Remote, Earlier: id != r.Old}, Wrapper: r.Wrapper, Time: r.Timestamp}
			if others, held := logged[r.Wrapper]; held {
				logged[r.Wrapper] = append(others, source)
			} else {
				expired = append(expired, source)
			}
		}
	}
	for _, w := range wrappers {
		if w.nameless {
			all = append(all, logged[w.id]...)
		}
		for _, tip := range w.tips {
			all = append(all, Source{Tip: tip, Wrapper: w.id, Time: w.time})
		}
	}
	return append(all, expired...)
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
		_, afterTree, _ := strings.Cut(string(commit.Content), "\n")
		own := parseIDs(afterTree)
		parents = append(parents, own...)
		for _, tip := range append(entryNames(tree.Content, len(id)), own...) {
			if f.passesID(tip) {
				all = append(all, Source{Tip: Tip{ID: tip}, Wrapper: id, Time: dateOf(commit)})
			}
		}
	}
	read, err := readWrappers(ctx, g, parents, f.passes)
	if err != nil {
		return nil, err
	}
	inner := namelessIDs(read)
	nested, err := namelessSources(ctx, g, inner, f)
	return append(slices.DeleteFunc(all, func(s Source) bool { return slices.Contains(inner, s.ID) }), nested...), err
}

// entryNames returns the ids that name the entries of a wrapper's tree. An entry is "MODE NAME\0" and a binary id.
func entryNames(tree []byte, digits int) []proof.ID {
	var ids []proof.ID
	for rest := string(tree); rest != ""; rest = rest[min(digits/2, len(rest)):] {
		var modeAndName string
		modeAndName, rest, _ = strings.Cut(rest, "\x00")
		ids = append(ids, parseIDs(modeAndName)...)
	}
	return ids
}

// parseIDs returns the words of a text that are ids.
func parseIDs(text string) []proof.ID {
	var ids []proof.ID
	for word := range strings.FieldsSeq(text) {
		if id, _ := proof.ParseID(word); id != "" {
			ids = append(ids, id)
		}
	}
	return ids
}

// countIDs counts how often git has printed each id.
func countIDs(out string) map[proof.ID]int {
	counts := map[proof.ID]int{}
	for id := range strings.FieldsSeq(out) {
		counts[proof.ID(id)]++
	}
	return counts
}

// offline keeps a partial clone from asking its remote for what only guard has had.
func offline(g git.Git) git.Git { return g.With("GIT_NO_LAZY_FETCH=1") }
