package audit

import (
	"context"
	"slices"
	"sync"
	"time"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/state"
	"guard.example/guard/proof"
)

// fillApplied says of each record whether its ref then moved, where something shows it.
func fillApplied(ctx context.Context, dir state.Dir, records []Record, h history, open Opener) error {
	// An operation stores its outcomes before it ends, and so must be seen to have ended before they are read.
	running := map[string]bool{}
	for _, r := range records {
		name := r.Change.operation()
		if _, known := running[name]; !known {
			running[name] = name != "" && underWay(dir, name)
		}
	}
	outcomes, err := readOutcomes(dir, records)
	if err != nil {
		return err
	}
	var unknown []int
	for i, r := range records {
		switch applied, known := outcomes[r.Change]; {
		case known:
			records[i].Applied = &applied
		case r.Ref == "", running[r.Change.operation()]:
			records[i].Applied = nil
		case !r.Allowed && r.Change == "":
			records[i].Applied = new(false)
		case r.Proof != nil && *r.Proof == proof.Free: // Such a change is logged after it has been made.
			records[i].Applied = new(true)
		default:
			records[i].Applied, unknown = nil, append(unknown, i)
		}
	}
	if len(unknown) == 0 {
		return nil
	}
	// What git cannot tell stays unknown: the log is wanted most when the repository is broken.
	if e, err := newEvidence(ctx, open, records, unknown); err == nil {
		for _, i := range unknown {
			records[i].Applied = e.applied(ctx, records[i], h.around[i])
		}
	}
	return nil
}

func (c Change) operation() string { return string(c[:min(len(c), halfChange)]) }

// evidence is what a repository shows of changes that have no stored outcome.
type evidence struct {
	repo *git.Repo
	refs map[proof.RefName]proof.Ref
	// renamed lists the names that branches have had. A rename is not logged, and looks like a deletion.
	renamed func() ([]proof.RefName, error)
}

func newEvidence(ctx context.Context, open Opener, records []Record, unknown []int) (evidence, error) {
	repo, err := open()
	if err != nil {
		return evidence{}, err
	}
	var names []proof.RefName
	for _, i := range unknown {
		names = append(names, records[i].Ref)
	}
	refs, err := repo.Common().Resolve(ctx, names...)
	return evidence{repo, refs, sync.OnceValues(func() ([]proof.RefName, error) { return repo.Common().FormerNames(ctx) })}, err
}

func (e evidence) applied(ctx context.Context, r Record, around *neighbours) *bool {
	switch {
	case r.Remote == "" && r.Old != "" && e.refs[r.Ref].ID == r.Old && e.repo.UnwrittenSince(r.Ref, r.Timestamp):
		return new(false)
	case around != nil && !around.rival && e.moved(ctx, r, around):
		return new(true)
	}
	return nil
}

// moved reports whether the ref went from a record's old value to its new one.
func (e evidence) moved(ctx context.Context, r Record, around *neighbours) bool {
	next := e.refs[r.Ref].ID
	if around.hasNext {
		next = around.next
	}
	switch {
	case r.New == "":
		renamed, err := e.renamed()
		return r.Remote == "" && next == "" && err == nil && !slices.Contains(renamed, r.Ref)
	case around.hasNext && next == r.Old:
		return false // The reflog may tell of that later try.
	case r.Remote == "" && next == r.New:
		return true
	}
	name := r.Ref
	if r.Remote != "" {
		name = e.repo.Config.TrackingRef(r.Remote, r.Ref)
	}
	logs, _ := e.repo.Reflogs(ctx, []proof.RefName{name}) // Without a reflog nothing is shown.
	values := logs[name].Values()
	for i := 1; i < len(values); i++ {
		if values[i-1] == r.Old && values[i] == r.New {
			return true
		}
	}
	return false
}

// history gathers, from records that come newest first, the neighbours of those that the first release wrote.
// It stored no outcomes, so only the ref's later values can show that such a change was made.
type history struct {
	// around is indexed like the picked records.
	around []*neighbours
	// infers says that some picked record has neighbours.
	infers bool
	newer  map[place]newer
	// unguarded says that refs may since have changed without a record.
	unguarded bool
}

type neighbours struct {
	// next is the old value in the next allowed change of the ref.
	next    proof.ID
	hasNext bool
	// rival says that another change, allowed just before, may be the one that moved the ref.
	rival bool
}

type place struct {
	remote string
	ref    proof.RefName
}

type newer struct {
	old        proof.ID
	time       time.Time
	neighbours *neighbours
}

// rivalWindow is how long git may take from a hook's verdict to the change.
const rivalWindow = time.Minute

func (h *history) add(r Record, picked bool) {
	h.unguarded = h.unguarded || r.Surface == Uninstall
	at := place{r.Remote, r.Ref}
	next, hasNext := h.newer[at]
	if r.Allowed && next.neighbours != nil && r.New != next.old && next.time.Sub(r.Timestamp) < rivalWindow {
		next.neighbours.rival = true
	}
	var around *neighbours
	if picked && r.Allowed && r.Old != "" && r.Change == "" && !h.unguarded {
		around, h.infers = &neighbours{next: next.old, hasNext: hasNext}, true
	}
	if picked {
		h.around = append(h.around, around)
	}
	// A query that picks an allowed change picks the later ones of that ref too, so the others need no room.
	if r.Allowed && (picked || hasNext) {
		if h.newer == nil {
			h.newer = map[place]newer{}
		}
		h.newer[at] = newer{r.Old, r.Timestamp, around}
	}
}
