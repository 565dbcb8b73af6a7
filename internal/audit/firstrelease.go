package audit

import (
	"time"

	"guard.example/guard/proof"
)

// laterChanges gathers, from records that come newest first, the neighbours of those that the first release wrote.
// It stored no outcomes, so only the ref's later values can show that such a change was made.
type laterChanges struct {
	// around is indexed like the picked records.
	around []*neighbours
	// infers says that some picked record has neighbours.
	infers bool
	newer  map[place]laterChange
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

type laterChange struct {
	old        proof.ID
	time       time.Time
	neighbours *neighbours
}

// rivalWindow is how long git may take from a hook's verdict to the change.
const rivalWindow = time.Minute

func (l *laterChanges) add(r Record, picked bool) {
	l.unguarded = l.unguarded || r.Surface == Uninstall
	at := place{r.Remote, r.Ref}
	next, hasNext := l.newer[at]
	if r.Allowed && next.neighbours != nil && r.New != next.old && next.time.Sub(r.Timestamp) < rivalWindow {
		next.neighbours.rival = true
	}
	var around *neighbours
	if picked && r.Allowed && r.Old != "" && r.Change == "" && !l.unguarded {
		around = &neighbours{next: next.old, hasNext: hasNext}
		l.infers = true
	}
	if picked {
		l.around = append(l.around, around)
	}
	// A query that picks an allowed change picks the later ones of that ref too, so the others need no room.
	if r.Allowed && (picked || hasNext) {
		if l.newer == nil {
			l.newer = map[place]laterChange{}
		}
		l.newer[at] = laterChange{r.Old, r.Timestamp, around}
	}
}
