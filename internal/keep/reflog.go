package keep

import (
	"context"
	"time"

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
const authorName, authorEmail = "guard", "guard@localhost"

const lockFile = "keeping"

// addToReflog puts wrappers in the reflog, and with them any that wait in the journal.
func addToReflog(ctx context.Context, repo *git.Repo, mover git.Mover, wrappers ...proof.ID) error {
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
		err = writeReflog(mover, repo.Hash, append(waiting, wrappers...))
	}
	if err != nil || len(journal) == 0 {
		return err
	}
	return clearJournal(ctx, dir, len(journal))
}

// writeReflog moves Ref through the wrappers and back to the anchor.
//
// An entry holds its old value as well as its new one, so a ref that rested on a wrapper would keep it until the next
// entry expired. And gc does not protect the ref's own value: fsck rejects an entry whose old value is gone, and only
// the anchor can be written again.
func writeReflog(mover git.Mover, hash git.Hash, wrappers []proof.ID) error {
	if len(wrappers) == 0 {
		return nil
	}
	return mover.Through(append(wrappers, anchorID(hash)))
}

func startMover(ctx context.Context, repo *git.Repo) git.Mover {
	g := refWriter(repo).CommittingNowAs(authorName, authorEmail) // A backdated entry would expire at once.
	return g.StartMover(ctx, Ref, "guard: keep")
}

// refWriter returns a Git that waits a little for a lock on Ref, and runs no reference-transaction hook. guard's own
// would find the journal not yet emptied, and wait for the lock that its caller holds.
func refWriter(repo *git.Repo) git.Git {
	return repo.Common().WithoutHooks(repo.Config, "reference-transaction", "").WaitingForRefs(2 * time.Second)
}
