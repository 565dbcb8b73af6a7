package gate

import (
	"context"
	"slices"
	"sync"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
	"guard.example/guard/proof/gitrepo"
)

// Precheck tells ordinary updates, such as creations and fast-forwards, from those that must be judged. It needs
// neither the repository's refs nor its settings, and remembers its walk through history. The zero value has every
// update judged.
type Precheck struct {
	git      git.Git
	place    proof.Place
	updates  []proof.Update
	ordinary func() bool
}

// NewPrecheck walks only once it is asked, or started.
func NewPrecheck(ctx context.Context, g git.Git, place proof.Place, updates []proof.Update) *Precheck {
	return &Precheck{g, place, updates, sync.OnceValue(func() bool {
		history := gitrepo.Using(g, nil)
		defer history.Close()
		return proof.Ordinary(ctx, history, place, updates)
	})}
}

// Start walks in the background, so that an ordinary push runs its two gits side by side.
func (p *Precheck) Start() { go p.ordinary() }

// Ordinary reports whether the updates need no verdict. They may differ from those that it started with.
func (p *Precheck) Ordinary(ctx context.Context, updates []proof.Update) bool {
	if p.ordinary == nil {
		return false
	}
	n := len(p.updates)
	if len(updates) >= n && !p.ordinary() {
		return false // No update has been left out, and judging too much is safe.
	}
	if len(updates) >= n && slices.Equal(updates[:n], p.updates) {
		// Those that it started with are ordinary, which leaves any that were added.
		return len(updates) == n || NewPrecheck(ctx, p.git, p.place, updates[n:]).ordinary()
	}
	// The walk says nothing of these updates. Let it end, and remember a new one in its place.
	p.ordinary()
	*p = *NewPrecheck(ctx, p.git, p.place, updates)
	return p.ordinary()
}
