package pusher

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"guard.example/guard/proof"
)

// Whoever is turned down for the wrong credentials sends the same commits again under the right ones. The refs cannot
// show which of the two pushes happened. The objects can, but only until the second push has brought them.

// quarantine returns the directory in which git holds the objects of this push until pre-receive has passed it, or "".
func (r *Record) quarantine() string { return r.git.Env.Value("GIT_QUARANTINE_PATH") }

// retractions returns one for each recent push of another account that these repeat, and that has surely been declined.
// Nearly always there is none to ask git about.
func (r *Record) retractions(ctx context.Context, f *file, pushes []push) []push {
	if r.pusher.ID == "" || r.quarantine() == "" {
		return nil
	}
	var ended []push
	var tips []proof.ID
	for _, earlier := range withoutDeclined(f.latest()) {
		repeats := func(p push) bool { return p.New == earlier.New || p.Ref == earlier.Ref && p.Old == earlier.Old }
		if earlier.By.ID == r.pusher.ID || earlier.Quarantine == "" || earlier.New == "" || !slices.ContainsFunc(pushes, repeats) {
			continue
		}
		if _, err := os.Stat(filepath.Join(filepath.Dir(r.quarantine()), earlier.Quarantine)); os.IsNotExist(err) {
			earlier.Declined = true
			ended, tips = append(ended, earlier), append(tips, earlier.New)
		}
	}
	// git removes a quarantine only after it has admitted the objects, so they are looked for second.
	missing, _ := r.git.In(r.git.Dir).With("GIT_DIR="+r.gitDir).Missing(ctx, tips) // Without an answer, each push still counts.
	return slices.DeleteFunc(ended, func(p push) bool { return !missing[p.New] })
}

// withoutDeclined drops the retractions, and the pushes that they stand for.
func withoutDeclined(pushes []push) []push {
	retracted := map[push]bool{}
	for _, p := range pushes {
		if p.Declined {
			p.Declined = false
			retracted[p] = true
		}
	}
	return slices.DeleteFunc(pushes, func(p push) bool { return p.Declined || retracted[p] })
}
