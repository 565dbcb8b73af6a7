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

// Reflog is the entries of one ref's reflog, the oldest first. What they name may be gone from the repository.
type Reflog []ReflogEntry

// ReflogEntry is one change of a ref. On reftable, only the oldest entry has an old value.
type ReflogEntry struct {
	Old, New proof.ID
	// Address is that of whoever made the change.
	Address, Message string
}

// Values returns the values that the ref has had, the oldest first.
func (log Reflog) Values() []proof.ID {
	var values []proof.ID
	for _, entry := range log {
		values = append(values, entry.Old, entry.New)
	}
	return slices.Compact(slices.DeleteFunc(values, func(id proof.ID) bool { return id == "" }))
}

// Reflogs returns the reflog of each ref under refs/, or with a name that [WorkTree.Ref] gives.
func (r *Repo) Reflogs(ctx context.Context, names []proof.RefName) (map[proof.RefName]Reflog, error) {
	if r.Reftable() {
		return r.reftableLogs(ctx, names)
	}
	logs := map[proof.RefName]Reflog{}
	for _, name := range names {
		// No plumbing prints old values, so the file is read.
		log, err := os.ReadFile(r.reflogPath(name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		logs[name] = parseReflog(string(log))
	}
	return logs, nil
}

func (r *Repo) reflogPath(name proof.RefName) string {
	if rest, isLinked := strings.CutPrefix(string(name), linkedPrefix); isLinked {
		id, own, _ := strings.Cut(rest, "/")
		return filepath.Join(r.RefsDir(), linkedPrefix, id, "logs", own)
	}
	return filepath.Join(r.RefsDir(), "logs", strings.TrimPrefix(string(name), mainPrefix))
}

// parseReflog reads the lines "OLD NEW SIGNATURE\tMESSAGE".
func parseReflog(text string) (log Reflog) {
	for line := range strings.Lines(text) {
		old, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		new, rest, _ := strings.Cut(rest, " ")
		signature, message, _ := strings.Cut(rest, "\t")
		entry := ReflogEntry{Address: parseSignature(signature).Address, Message: message}
		// Like git, pass over what a crash has torn.
		entry.Old, _ = proof.ParseID(old)
		entry.New, _ = proof.ParseID(new)
		log = append(log, entry)
	}
	return log
}

func (r *Repo) reftableLogs(ctx context.Context, names []proof.RefName) (map[proof.RefName]Reflog, error) {
	logs, lengths, err := r.walkReflogs(ctx, names)
	if err != nil {
		return nil, err
	}
	for name, log := range logs {
		if strings.HasPrefix(log[0].Message, "branch: Created from ") {
			continue
		}
		// One step past the oldest entry, git gives that entry's old value. If there is none it dies, so no batch will do.
		out, err := r.RevParse(ctx, fmt.Sprintf("%s@{%d}", name, lengths[name]))
		if err != nil && !ExitedWith(err, 128) {
			return nil, err
		}
		log[0].Old, _ = proof.ParseID(out)
	}
	return logs, nil
}

// walkReflogs returns the reflogs that are not empty, without old values. Their lengths also count the entries that
// git passes over, because they name no commit.
func (r *Repo) walkReflogs(ctx context.Context, names []proof.RefName) (map[proof.RefName]Reflog, map[proof.RefName]int, error) {
	var lines []byte
	// git looks through all the reflogs that it walks for each entry that it prints.
	for batch := range slices.Chunk(names, 1000) {
		// Newer git reads its input as soon as it meets --stdin, so that comes after --ignore-missing.
		out, err := r.Feed(ctx, Lines("", batch),
			"log", "--walk-reflogs", "--ignore-missing", "--stdin", "--no-show-signature", "--encoding=UTF-8", "--format=%H %gD <%ge> %gs")
		if err != nil {
			return nil, nil, err
		}
		lines = append(lines, out.Stdout...)
	}
	return parseReflogWalk(string(lines))
}

func parseReflogWalk(out string) (map[proof.RefName]Reflog, map[proof.RefName]int, error) {
	logs, lengths := map[proof.RefName]Reflog{}, map[proof.RefName]int{}
	for line := range strings.Lines(out) {
		value, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		selector, rest, _ := strings.Cut(rest, " <")
		address, message, _ := strings.Cut(rest, "> ")
		text, count, _ := strings.Cut(strings.TrimSuffix(selector, "}"), "@{")
		id, idErr := proof.ParseID(value)
		position, countErr := strconv.Atoi(count)
		if idErr != nil || countErr != nil {
			return nil, nil, fmt.Errorf("git log printed %.80q", line)
		}
		name := proof.RefName(text)
		logs[name], lengths[name] = append(logs[name], ReflogEntry{New: id, Address: address, Message: message}), position+1
	}
	for _, log := range logs {
		slices.Reverse(log)
	}
	return logs, lengths, nil
}
