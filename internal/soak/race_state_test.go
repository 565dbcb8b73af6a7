package soak

import (
	"os"
	"sync"
	"time"
)

// How a push ends.
const (
	created   = "created"
	deleted   = "deleted"
	rewritten = "rewritten"
	refused   = "refused by guard"
	outrun    = "rejected by git"
	killed    = "hook killed"
)

const (
	// contested is how many pairs of branches the clients fight over.
	contested = 12
	// enough is how often each outcome must have been seen before a race may end, however slow the machine.
	enough = 3
	// overtime is how long a race may go on for that.
	overtime = 5 * time.Minute
)

// race is what the clients share.
type race struct {
	url      string
	deadline time.Time
	kills    bool
	running  *os.File

	mu       sync.Mutex
	outcomes counts
	// published is each tip that the server has accepted or advertised.
	published map[string]bool
}

func (r *race) note(outcome, tip string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if outcome != "" {
		r.outcomes[outcome]++
	}
	if tip != "" {
		r.published[tip] = true
	}
}

func (r *race) over() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	rarest := min(r.outcomes[deleted], r.outcomes[rewritten], r.outcomes[refused])
	return time.Now().After(r.deadline) && rarest >= enough && (!r.kills || r.outcomes[killed] >= enough)
}
