package soak

import (
	"os"
	"sync"
	"testing"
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
	// overtime is how long a race may go on to see the outcomes that it awaits.
	overtime = 5 * time.Minute
)

// race is what the clients share.
type race struct {
	t        testing.TB
	url      string
	clients  []*racer
	deadline time.Time
	// awaited is how often each outcome must have been seen before the race may end, however slow the machine.
	awaited counts
	running *os.File

	mu       sync.Mutex
	outcomes counts
	// published is each tip that the server has accepted or advertised.
	published map[string]bool
	// made is each deletion and rewrite that a client was told had happened.
	made map[attempt]bool
}

// attempt is the deletion of a ref at a tip, or its rewrite to one. No two pushes try the same.
type attempt struct {
	ref, tip string
	deletes  bool
}

func (r *race) noteMade(c attempt) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.made[c] = true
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
	for outcome, enough := range r.awaited {
		if r.outcomes[outcome] < enough {
			return false
		}
	}
	return time.Now().After(r.deadline)
}
