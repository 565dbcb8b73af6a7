package audit

import (
	"context"
	"slices"
	"sync"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/state"
	"guard.example/guard/proof"
)

// fillApplied says of each record whether its ref then moved, where something shows it.
func fillApplied(ctx context.Context, dir state.Dir, records []Record, later laterChanges, open Opener) error {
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
			records[i].Applied = nil
			unknown = append(unknown, i)
		}
	}
	if len(unknown) == 0 {
		return nil
	}
	// What git cannot tell stays unknown: the log is wanted most when the repository is broken.
	if e, err := newEvidence(ctx, open, records, unknown); err == nil {
		for _, i := range unknown {
			records[i].Applied = e.applied(ctx, records[i], later.around[i])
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
