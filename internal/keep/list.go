package keep

import (
	"bytes"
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

// maxNames bounds the reading of wrappers while the user waits at the prompt.
const maxNames = 10_000

// Names returns the names of the refs whose tips were kept most recently, each once. It does not read the log.
func Names(ctx context.Context, repo *git.Repo) (names []proof.RefName, _ error) {
	hasRoom := func([]byte) bool { return len(names) < maxNames }
	for batch, err := range wrapperBatches(ctx, repo) {
		if err != nil {
			return nil, err
		}
		_, err = readWrappers(ctx, offline(repo.Common()), batch, hasRoom, func(tip Tip) bool {
			names = append(names, tip.Ref)
			return false
		})
		if err != nil {
			return nil, err
		}
		if len(names) == maxNames {
			break
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// Holds reports whether a wrapper is still kept.
func Holds(ctx context.Context, repo *git.Repo, wrapper proof.ID) (bool, error) {
	if wrapper == "" {
		return false, nil
	}
	for id, err := range reflogValues(ctx, repo) {
		if err != nil {
			return false, err
		}
		if id == wrapper {
			missing, err := repo.Common().Missing(ctx, []proof.ID{id})
			return err == nil && !missing[id], err
		}
	}
	return false, nil
}

// listWrappers returns the wrappers that are nameless or have tips which pass the filter, the newest first. It reads
// one batch past the tip that settles the choice, for other tips that may hold more.
func listWrappers(ctx context.Context, repo *git.Repo, f filter) (wrappers []wrapper, _ error) {
	s, summaries := newSelection(f), listSummaries(state.In(repo.CommonDir))
	for batch, err := range wrapperBatches(ctx, repo) {
		if err != nil {
			return nil, err
		}
		isLast := s.settled
		batch = slices.DeleteFunc(batch, func(id proof.ID) bool { return summaries.ruleOut(id, f) })
		read, err := readWrappers(ctx, offline(repo.Common()), batch, func(text []byte) bool { return !s.complete() && f.mayPass(text) }, s.take)
		if wrappers = append(wrappers, read...); err != nil || isLast || s.complete() {
			return wrappers, err
		}
	}
	return wrappers, nil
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
	read, err := readWrappers(ctx, offline(g), wrappers, anyText, func(Tip) bool { return true })
	roots := slices.Clone(wrappers)
	for _, source := range sources(read, nil) {
		roots = append(roots, source.ID)
	}
	return roots, err
}

// readWrappers returns the wrappers that are nameless, or that have tips which are wanted. Only the messages and lines
// that are worth it are parsed.
func readWrappers(ctx context.Context, g git.Git, ids []proof.ID, worth func([]byte) bool, wants func(Tip) bool) (wrappers []wrapper, _ error) {
	err := g.VisitObjects(ctx, ids, func(id proof.ID, object git.Object) {
		kept, message, isWrapper := parseWrapper(object.Content)
		if !isWrapper {
			return
		}
		w := wrapper{id: id, time: kept, nameless: !bytes.Contains(message, []byte("\t"))}
		if !worth(message) {
			message = nil
		}
		for line := range bytes.Lines(message) {
			if !worth(line) {
				continue
			}
			if tip, isTip := parseTip(string(bytes.TrimSuffix(line, []byte("\n")))); isTip && wants(tip) {
				w.tips = append(w.tips, tip)
			}
		}
		if w.nameless || len(w.tips) > 0 {
			wrappers = append(wrappers, w)
		}
	})
	return wrappers, err
}

func anyText([]byte) bool { return true }

func parseWrapper(content []byte) (kept time.Time, message []byte, isWrapper bool) {
	header, message, _ := bytes.Cut(content, []byte("\n\n"))
	_, date, byGuard := bytes.Cut(header, []byte("\ncommitter "+name+" <"+email+"> "))
	seconds, err := strconv.ParseInt(strings.TrimSuffix(string(date), " +0000"), 10, 64)
	return time.Unix(seconds, 0).UTC(), message, byGuard && err == nil && bytes.HasPrefix(message, []byte(subject))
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
			source := Source{Tip: loggedTip(r, id), Wrapper: r.Wrapper, Time: r.Timestamp}
			if others, held := logged[r.Wrapper]; held {
				logged[r.Wrapper] = append(others, source)
			} else {
				source.onlyLogged = true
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
	read, err := readWrappers(ctx, g, parents, f.mayPass, f.passes)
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
