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
		_, err = readWrappers(ctx, repo.Common().WithoutLazyFetch(), batch, hasRoom, func(tip Tip) bool {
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
	worth := func(text []byte) bool { return !s.complete() && f.mayPass(text) }
	for batch, err := range wrapperBatches(ctx, repo) {
		if err != nil {
			return nil, err
		}
		isLast := s.settled
		batch = slices.DeleteFunc(batch, func(id proof.ID) bool { return summaries.ruleOut(id, f) })
		read, err := readWrappers(ctx, repo.Common().WithoutLazyFetch(), batch, worth, s.take)
		if err != nil {
			return nil, err
		}
		wrappers = append(wrappers, read...)
		if isLast || s.complete() {
			break
		}
	}
	return wrappers, nil
}

// Wrappers returns the wrappers in the reflog, the newest first.
func Wrappers(ctx context.Context, g git.Git) (wrappers []proof.ID, _ error) {
	for id, err := range g.WithoutLazyFetch().LoggedCommits(ctx, Ref) {
		if err != nil {
			return nil, err
		}
		wrappers = append(wrappers, id)
	}
	if len(wrappers) == 0 {
		return nil, nil
	}
	resting := anchorID(git.HashOf(wrappers[0]))
	return slices.DeleteFunc(wrappers, func(id proof.ID) bool { return id == resting }), nil
}

// Roots returns objects that reach all the commits which some wrappers keep. Those in a wrapper's pack may be missing.
func Roots(ctx context.Context, g git.Git, wrappers []proof.ID) ([]proof.ID, error) {
	read, err := readWrappers(ctx, g.WithoutLazyFetch(), wrappers, anyText, func(Tip) bool { return true })
	roots := slices.Clone(wrappers)
	for _, source := range sources(read, nil) {
		roots = append(roots, source.ID)
	}
	return roots, err
}

// readWrappers returns the wrappers that are nameless, or that have tips which are wanted. Only the messages and lines
// that are worth it are parsed.
func readWrappers(ctx context.Context, g git.Git, ids []proof.ID, worth func([]byte) bool, wants func(Tip) bool) ([]wrapper, error) {
	var wrappers []wrapper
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
	_, date, byGuard := bytes.Cut(header, []byte("\ncommitter "+authorName+" <"+authorEmail+"> "))
	seconds, err := strconv.ParseInt(strings.TrimSuffix(string(date), " +0000"), 10, 64)
	return time.Unix(seconds, 0).UTC(), message, byGuard && err == nil && bytes.HasPrefix(message, []byte(subject))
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
