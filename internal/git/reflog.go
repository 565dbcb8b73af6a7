package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"guard.example/guard/proof"
)

// Reflogs returns, for each ref under refs/, the old and new values in its reflog. Some may be gone from the repository.
func (r *Repo) Reflogs(ctx context.Context, names []proof.RefName) (map[proof.RefName][]proof.ID, error) {
	if r.Reftable() {
		return r.reftableLogs(ctx, names)
	}
	values := map[proof.RefName][]proof.ID{}
	for _, name := range names {
		// No plumbing prints old values, so the file is read.
		log, err := os.ReadFile(filepath.Join(r.RefsDir(), "logs", string(name)))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		values[name] = parseReflog(string(log))
	}
	return values, nil
}

func parseReflog(log string) []proof.ID {
	var values []proof.ID
	for line := range strings.Lines(log) {
		old, rest, _ := strings.Cut(line, " ")
		new, _, _ := strings.Cut(rest, " ")
		for _, field := range [...]string{old, new} {
			// Like git, pass over what a crash has torn.
			if id, _ := proof.ParseID(field); id != "" && (len(values) == 0 || values[len(values)-1] != id) {
				values = append(values, id)
			}
		}
	}
	return values
}

func (r *Repo) reftableLogs(ctx context.Context, names []proof.RefName) (map[proof.RefName][]proof.ID, error) {
	entries, err := r.walkReflogs(ctx, names)
	if err != nil {
		return nil, err
	}
	values, oldest := map[proof.RefName][]proof.ID{}, map[proof.RefName]reflogEntry{}
	for _, entry := range entries {
		values[entry.ref], oldest[entry.ref] = append(values[entry.ref], entry.new), entry
	}
	for name, entry := range oldest {
		if strings.HasPrefix(entry.message, "branch: Created from ") {
			continue
		}
		// One step past the oldest entry, git gives that entry's old value. If there is none it dies, so no batch will do.
		out, err := r.RevParse(ctx, fmt.Sprintf("%s@{%d}", name, entry.position+1))
		if err != nil && !ExitedWith(err, 128) {
			return nil, err
		}
		if id, _ := proof.ParseID(out); id != "" {
			values[name] = append(values[name], id)
		}
	}
	return values, nil
}

// SinceCheckout returns the commits that HEAD has been at since it was last checked out.
func (r *Repo) SinceCheckout(ctx context.Context) ([]proof.ID, error) {
	entries, err := r.walkReflogs(ctx, []proof.RefName{Head})
	var values []proof.ID
	for _, entry := range entries {
		if values = append(values, entry.new); !continuesWork(entry.message) {
			break
		}
	}
	return values, err
}

// continuesWork reports whether an entry of HEAD's reflog builds on the one before. Checkouts go by many names,
// and GIT_REFLOG_ACTION can give them any other.
func continuesWork(message string) bool {
	command, _, _ := strings.Cut(strings.Replace(message, ":", " ", 1), " ")
	return slices.Contains([]string{"commit", "rebase", "cherry-pick", "revert", "merge", "reset", "pull", "am"}, command) &&
		!strings.HasPrefix(message, "rebase: checkout ")
}

type reflogEntry struct {
	ref proof.RefName
	// position is 0 for the newest entry.
	position int
	new      proof.ID
	message  string
}

// walkReflogs returns each ref's entries, the newest first.
func (r *Repo) walkReflogs(ctx context.Context, names []proof.RefName) ([]reflogEntry, error) {
	var lines []byte
	// git looks through all the reflogs that it walks for each entry that it prints.
	for batch := range slices.Chunk(names, 1000) {
		out, err := r.Feed(ctx, Lines("", batch),
			"log", "--walk-reflogs", "--stdin", "--ignore-missing", "--no-show-signature", "--encoding=UTF-8", "--format=%H %gD %gs")
		if err != nil {
			return nil, err
		}
		lines = append(lines, out.Stdout...)
	}
	return parseReflogWalk(string(lines))
}

func parseReflogWalk(out string) ([]reflogEntry, error) {
	var entries []reflogEntry
	for line := range strings.Lines(out) {
		value, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		selector, message, _ := strings.Cut(rest, " ")
		name, count, _ := strings.Cut(strings.TrimSuffix(selector, "}"), "@{")
		id, idErr := proof.ParseID(value)
		position, countErr := strconv.Atoi(count)
		if idErr != nil || countErr != nil {
			return nil, fmt.Errorf("git log printed %.80q", line)
		}
		entries = append(entries, reflogEntry{proof.RefName(name), position, id, message})
	}
	return entries, nil
}
