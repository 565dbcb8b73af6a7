package keep

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/state"
	"guard.example/guard/proof"
)

// The author of wrappers and of their reflog entries.
const name, email = "guard", "guard@localhost"

// The shim of reference-transaction knows the journal's name.
const journalFile, lockFile = "journal", "keeping"

// note adds a wrapper to the journal.
func note(ctx context.Context, repo *git.Repo, wrapper proof.ID) error {
	journal, err := state.In(repo.CommonDir).Lock(ctx, journalFile)
	if err != nil {
		return err
	}
	// The first newline ends whatever a crash has left.
	_, err = fmt.Fprintf(journal, "\n%s\n", wrapper)
	return errors.Join(err, journal.Sync(), journal.Close())
}

// Play moves the wrappers in the journal to the reflog.
func Play(ctx context.Context, repo *git.Repo) error { return hold(ctx, repo) }

// hold puts wrappers in the reflog, and with them any that wait in the journal.
func hold(ctx context.Context, repo *git.Repo, wrappers ...proof.ID) error {
	dir := state.In(repo.CommonDir)
	lock, err := dir.Lock(ctx, lockFile)
	if err != nil {
		return err
	}
	defer lock.Close()
	// The journal is not locked meanwhile: its next writer may hold the very lock that git is about to wait for.
	journal, err := os.ReadFile(dir.Path(journalFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	waiting, err := stillThere(ctx, repo, string(journal))
	if err == nil {
		err = writeReflog(ctx, repo, append(waiting, wrappers...))
	}
	if err != nil || len(journal) == 0 {
		return err
	}
	return clearJournal(ctx, dir, len(journal))
}

// stillThere returns the wrappers of a journal that gc has not removed.
func stillThere(ctx context.Context, repo *git.Repo, journal string) ([]proof.ID, error) {
	var ids, wrappers []proof.ID
	for line := range strings.FieldsSeq(journal) {
		if id, _ := proof.ParseID(line); id != "" {
			ids = append(ids, id)
		}
	}
	types, err := repo.Common().Types(ctx, ids)
	for i, kind := range types {
		if kind == proof.CommitObject {
			wrappers = append(wrappers, ids[i])
		}
	}
	return wrappers, err
}

// clearJournal empties the journal, unless it has grown since it was read. Then all of it is played again.
func clearJournal(ctx context.Context, dir state.Dir, played int) error {
	journal, err := dir.Lock(ctx, journalFile)
	if err != nil {
		return err
	}
	size, err := journal.Seek(0, io.SeekEnd)
	if err == nil && size == int64(played) {
		err = journal.Truncate(0)
	}
	return errors.Join(err, journal.Close())
}

// writeReflog moves Ref through the wrappers and back to the anchor.
//
// An entry holds its old value as well as its new one, so a ref that rested on a wrapper would keep it until the next
// entry expired. And gc does not protect the ref's own value: fsck rejects an entry whose old value is gone, and only
// the anchor can be written again.
func writeReflog(ctx context.Context, repo *git.Repo, wrappers []proof.ID) error {
	if len(wrappers) == 0 {
		return nil
	}
	var input []byte
	for _, id := range append(wrappers, repo.Hash.ID(anchor(repo.Hash))) {
		input = fmt.Appendf(input, "start\nupdate %s %s\ncommit\n", Ref, id)
	}
	g := repo.Common().With("GIT_COMMITTER_NAME="+name, "GIT_COMMITTER_EMAIL="+email).Configured(
		"core.hooksPath=/dev/null", "hook.reference-transaction.enabled=false", // This ref is no business of any hook.
		"core.filesRefLockTimeout=2000", "reftable.lockTimeout=2000",
	)
	g.Env = g.Env.Without("GIT_COMMITTER_DATE") // A backdated entry would expire at once.
	_, err := g.Feed(ctx, input, "update-ref", "--create-reflog", "--no-deref", "-m", "guard: keep", "--stdin")
	return err
}
