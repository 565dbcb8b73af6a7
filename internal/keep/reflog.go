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
	"guard.example/guard/proof"
)

// Ref is the root ref whose reflog holds the kept tips. Being outside refs/, it shows in no --all and travels nowhere.
const Ref proof.RefName = "GUARD_KEPT_HEAD"

// Expiry is how long a kept tip survives, as gc's settings write it.
const Expiry = "30.days"

// ExpiryKeys are the settings that install pins to Expiry. gc in a linked work tree sees the ref under a prefix,
// hence the star.
var ExpiryKeys = [...]string{"gc.*" + string(Ref) + ".reflogExpire", "gc.*" + string(Ref) + ".reflogExpireUnreachable"}

// The author of wrappers and of their reflog entries.
const name, email = "guard", "guard@localhost"

// The shim of reference-transaction knows the journal's name.
const journalFile, lockFile = "journal", "keeping"

// appendToJournal adds a wrapper to the journal.
func appendToJournal(ctx context.Context, repo *git.Repo, wrapper proof.ID) error {
	journal, err := state.In(repo.CommonDir).Lock(ctx, journalFile)
	if err != nil {
		return err
	}
	// The first newline ends whatever a crash has left.
	_, err = fmt.Fprintf(journal, "\n%s\n", wrapper)
	return errors.Join(err, journal.Sync(), journal.Close())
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
	return errors.Join(flushArchives(ctx, repo), addToReflog(ctx, repo))
}

// addToReflog puts wrappers in the reflog, and with them any that wait in the journal.
func addToReflog(ctx context.Context, repo *git.Repo, wrappers ...proof.ID) error {
	dir := state.In(repo.CommonDir)
	lock, err := dir.Lock(ctx, lockFile)
	if err != nil {
		return err
	}
	defer lock.Close()
	// The journal is not locked meanwhile: its next writer may hold the very lock that git is about to wait for.
	journal, err := readJournal(dir)
	if err != nil {
		return err
	}
	var waiting []proof.ID
	ids := parseIDs(journal)
	types, err := repo.Common().Types(ctx, ids)
	for i, kind := range types {
		if kind == proof.CommitObject { // Otherwise gc has removed it.
			waiting = append(waiting, ids[i])
		}
	}
	if err == nil {
		err = writeReflog(ctx, repo, append(waiting, wrappers...))
	}
	if err != nil || len(journal) == 0 {
		return err
	}
	return clearJournal(ctx, dir, len(journal))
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

// writeReflog moves Ref through the wrappers and back to the empty commit.
//
// An entry holds its old value as well as its new one, so a ref that rested on a wrapper would keep it until the next
// entry expired. And gc does not protect the ref's own value: fsck rejects an entry whose old value is gone, and only
// the empty commit can be written again.
func writeReflog(ctx context.Context, repo *git.Repo, wrappers []proof.ID) error {
	if len(wrappers) == 0 {
		return nil
	}
	var input []byte
	for _, id := range append(wrappers, repo.Hash.ID(emptyCommit(repo.Hash))) {
		input = fmt.Appendf(input, "start\nupdate %s %s\ncommit\n", Ref, id)
	}
	g := refWriter(repo).With("GIT_COMMITTER_NAME="+name, "GIT_COMMITTER_EMAIL="+email)
	g.Env = g.Env.Without("GIT_COMMITTER_DATE") // A backdated entry would expire at once.
	_, err := g.Feed(ctx, input, "update-ref", "--create-reflog", "--no-deref", "-m", "guard: keep", "--stdin")
	return err
}

// refWriter returns a Git that waits a little for a lock on Ref, and runs no reference-transaction hook. guard's own
// would find the journal not yet emptied, and wait for the lock that its caller holds.
func refWriter(repo *git.Repo) git.Git {
	return repo.Common().WithoutHooks(repo.Config, "reference-transaction", "").Configured("core.filesRefLockTimeout=2000", "reftable.lockTimeout=2000")
}
