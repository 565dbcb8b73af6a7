package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"guard.example/guard/proof"
)

// UnwrittenSince reports whether the files of a ref that exists are older than a moment. If so, it has not changed since,
// not even to come back to the same value. The dates in a reflog could not show that: they are the user's to set.
func (r *Repo) UnwrittenSince(name proof.RefName, moment time.Time) bool {
	if r.Reftable() {
		older, _ := r.olderThan("reftable/tables.list", moment)
		return older
	}
	if older, isLoose := r.olderThan(string(name), moment); isLoose {
		return older
	}
	if older, _ := r.olderThan("packed-refs", moment); older {
		return true
	}
	// That file also changes for other refs. A branch that had been written would have had its reflog written too.
	older, hasReflog := r.olderThan("logs/"+string(name), moment)
	return name.Kind() == proof.Branch && r.Config.Bool("core.logallrefupdates") && (older || !hasReflog)
}

func (r *Repo) olderThan(file string, moment time.Time) (older, exists bool) {
	info, err := os.Stat(filepath.Join(r.RefsDir(), file))
	if err != nil {
		return false, !errors.Is(err, fs.ErrNotExist)
	}
	// The kernel dates files by a coarse clock, and some file systems by whole seconds.
	lag := 10 * time.Millisecond
	if info.ModTime().Nanosecond() == 0 {
		lag = 2 * time.Second
	}
	return info.ModTime().Add(lag).Before(moment), true
}

// FormerNames returns the names that the reflogs of the branches show them to have had.
func (g Git) FormerNames(ctx context.Context) (names []proof.RefName, _ error) {
	const renamed = "Branch: renamed "
	branches, err := g.Run(ctx, "for-each-ref", "--format=%(refname)", string(proof.Branch))
	if err != nil || branches == "" {
		return nil, err
	}
	out, err := g.Feed(ctx, []byte(branches+"\n"),
		"log", "--walk-reflogs", "--stdin", "--ignore-missing", "--no-show-signature", "--grep-reflog="+renamed, "--format=%gs")
	for line := range strings.Lines(string(out.Stdout)) {
		name, _, _ := strings.Cut(strings.TrimPrefix(line, renamed), " ")
		names = append(names, proof.RefName(name))
	}
	return names, err
}
