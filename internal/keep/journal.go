package keep

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/state"
)

// The shim of reference-transaction knows the journal's name.
const journalFile = "journal"

// appendSynced adds lines to a file of what waits for a transaction to end.
func appendSynced(ctx context.Context, repo *git.Repo, name string, lines []byte) error {
	file, err := state.In(repo.CommonDir).Lock(ctx, name)
	if err != nil {
		return err
	}
	// The first newline ends whatever a crash has left.
	_, err = fmt.Fprintf(file, "\n%s", lines)
	return errors.Join(err, file.Sync(), file.Close())
}

// CallAfterCommit has the shim start guard after each transaction, for as long as the log waits for an outcome. The shims
// of every release do that while the journal is not empty, so it gets a blank line.
func CallAfterCommit(ctx context.Context, dir state.Dir) error {
	journal, err := dir.Lock(ctx, journalFile)
	if err != nil {
		return err
	}
	size, err := journal.Seek(0, io.SeekEnd)
	if err == nil && size == 0 {
		_, err = journal.WriteString(blankJournal)
	}
	return errors.Join(err, journal.Close())
}

const blankJournal = "\n"

// FlushJournal moves the wrappers in the journal to the reflog, and creates the archives that have waited with them.
func FlushJournal(ctx context.Context, dir state.Dir, open audit.Opener) error {
	if journal, _ := readJournal(dir); journal == blankJournal && !archivesWait(dir) { // A failure is met again below.
		_ = clearJournal(ctx, dir, len(journal)) // No tip depends on it.
		return nil
	}
	repo, err := open()
	if err != nil {
		return err
	}
	mover := startMover(ctx, repo)
	defer mover.Close()
	return errors.Join(flushArchives(ctx, repo), addToReflog(ctx, repo, mover))
}

func readJournal(dir state.Dir) (string, error) {
	journal, err := os.ReadFile(dir.Path(journalFile))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(journal), err
}

// clearJournal empties the journal, unless it has grown since it was read. Then all of it is flushed again.
func clearJournal(ctx context.Context, dir state.Dir, flushed int) error {
	journal, err := dir.Lock(ctx, journalFile)
	if err != nil {
		return err
	}
	size, err := journal.Seek(0, io.SeekEnd)
	if err == nil && size == int64(flushed) {
		var left int64
		if audit.AnyPending(dir) || archivesWait(dir) {
			left = int64(len(blankJournal))
		}
		err = journal.Truncate(left)
	}
	return errors.Join(err, journal.Close())
}
