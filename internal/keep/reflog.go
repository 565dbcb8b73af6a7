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
	journal, err := readJournal(dir)
	if err != nil {
		return err
	}
	waiting, err := stillThere(ctx, repo, parseIDs(journal))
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

// stillThere returns the wrappers that gc has not removed.
func stillThere(ctx context.Context, repo *git.Repo, ids []proof.ID) ([]proof.ID, error) {
	var wrappers []proof.ID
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
	g := withoutHooks(repo).With("GIT_COMMITTER_NAME="+name, "GIT_COMMITTER_EMAIL="+email).
		Configured("core.filesRefLockTimeout=2000", "reftable.lockTimeout=2000")
	g.Env = g.Env.Without("GIT_COMMITTER_DATE") // A backdated entry would expire at once.
	_, err := g.Feed(ctx, input, "update-ref", "--create-reflog", "--no-deref", "-m", "guard: keep", "--stdin")
	return err
}

// withoutHooks returns a Git that runs no reference-transaction hook. Ref is no business of any, and guard's own would
// find the journal not yet emptied, and wait for the lock that its caller holds.
func withoutHooks(repo *git.Repo) git.Git {
	const event = "reference-transaction"
	g := repo.Common().Configured("core.hooksPath="+os.DevNull, "hook."+event+".enabled=false")
	// git 2.54 has config hooks, but no switch for a whole event.
	for _, setting := range repo.Config {
		if hook, isEvent := strings.CutSuffix(setting.Key, ".event"); isEvent && strings.HasPrefix(hook, "hook.") && setting.Value == event {
			g = g.Configured(hook + ".enabled=false")
		}
	}
	return g
}
