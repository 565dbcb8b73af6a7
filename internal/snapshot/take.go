package snapshot

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// Request says what a snapshot is to keep beyond the changed and untracked files.
type Request struct {
	// Paths are what a command may change, and are absolute. The small ignored files among them are kept.
	Paths []string
	// Subtrees are those under which it may reach anything. Their ignored files are kept too, and their repositories listed.
	Subtrees []string
	// Discards says that it throws tips away. An edit of one of their files is then no sign that their work has gone on.
	Discards bool
	// CheckedOut are the paths that it has taken from another commit. A change there is then no edit.
	CheckedOut []string
	// Moved holds where it may have moved each of some paths.
	Moved map[string][]string
	// Foreign marks a clone that a command merely names. The programs that its own config names are not run.
	Foreign bool
	// RemovedWithoutLoss marks one that had no work of its own, and that the command removes. Another may have taken its place.
	RemovedWithoutLoss bool
	// Reached are the other clones that the command may reach. Their snapshots are listed with this one's.
	Reached []git.Location
	// Named are the work trees that it names, of any clone.
	Named []git.Location
	// Listener, if set, is who will be told what has vanished.
	Listener Listener

	// replaced are the files that a recovery is about to write over. They are kept whatever git says of them.
	replaced []string
	purpose  purpose
	// oneTree leaves the clone's other work trees as the last look found them.
	oneTree bool
}

// purpose is what a look is for. Only a hook's keeps tips, and so only that one writes to the git directory.
type purpose int

const (
	forHook purpose = iota
	// forRemoval comes before guard removes a work tree.
	forRemoval
	// forRecovery comes before a recovery writes. No hook tells of a loss that it finds.
	forRecovery
	// forPreview does not write to the store either.
	forPreview
)

// Result is what a look at a clone has found.
type Result struct {
	Snapshot Snapshot
	// Losses are those that the listener has yet to hear of.
	Losses []Loss
	// Nested are the repositories inside the work trees that the command may reach.
	Nested []git.Location
}

// latest is what one look at a clone leaves for the next.
type latest struct {
	Snapshot Snapshot `json:"snapshot"`
	Layout   layout   `json:"layout"`
	// Stamps spare the reading of files that have not changed. The keys are absolute.
	Stamps  stampsByPath `json:"stamps,omitempty"`
	Reached []Path       `json:"reached,omitempty"`
	Recent  []recentLoss `json:"recent,omitempty"`
}

// look is one call of Take.
type look struct {
	store     *Store
	request   Request
	at        git.Location
	dir       cloneDir
	now       time.Time
	last, new latest
	// repo opens the repository, which a look at an unchanged clone never needs.
	repo func() (*git.Repo, error)
	// tips is set if they may have changed.
	tips *tipChange
	// added counts the bytes written to the store.
	added int64
}

// Take keeps a clone's uncommitted work and its tips, and notes what has vanished since the last time.
// The clone may be gone. With an error, the result still holds whatever could be kept.
func (s *Store) Take(ctx context.Context, at git.Location, r Request) (Result, error) {
	l := &look{store: s, request: r, at: at, dir: s.dirOf(at.CommonDir)}
	l.repo = sync.OnceValues(func() (*git.Repo, error) {
		if now, _ := git.LocateAt(at.Top); now != at { // A linked work tree has been removed, or a submodule's.
			return git.OpenGitDir(ctx, s.git, at.CommonDir)
		}
		return git.Open(ctx, s.git.In(at.Top))
	})
	result, err := l.run(ctx)
	if r.purpose == forPreview {
		return result, err
	}
	return result, errors.Join(err, s.account(ctx, l.added))
}

// KeepIgnored takes a snapshot that has a work tree's small ignored files, and returns that tree's part of it.
// What its Skipped names is not kept.
func (s *Store) KeepIgnored(ctx context.Context, top string) (ID, Tree, error) {
	return s.takeIgnored(ctx, top, forRemoval)
}

// WouldKeepIgnored says what [Store.KeepIgnored] would keep. It takes no snapshot, so the ID is empty.
func (s *Store) WouldKeepIgnored(ctx context.Context, top string) (ID, Tree, error) {
	_, tree, err := s.takeIgnored(ctx, top, forPreview)
	return "", tree, err
}

func (s *Store) takeIgnored(ctx context.Context, top string, why purpose) (ID, Tree, error) {
	at, found := git.Locate(top)
	if !found {
		return "", Tree{}, fmt.Errorf("%s is no work tree", Path(top))
	}
	result, err := s.Take(ctx, at, Request{Subtrees: []string{at.Top}, purpose: why, oneTree: true})
	return result.Snapshot.ID, result.Snapshot.tree(Path(at.Top)), err
}

func (l *look) run(ctx context.Context) (Result, error) {
	if l.request.purpose != forPreview {
		if err := l.store.create(); err != nil {
			return Result{}, err
		}
		lock, err := l.dir.lock(ctx)
		if err != nil {
			return Result{}, err
		}
		defer lock.Close()
	}
	l.now = time.Now()
	l.last, _ = readJSON[latest](l.dir, latestFile) // Without it, this is a first look.
	if err := l.readLayout(); err != nil {
		return Result{}, err
	}
	// Tips come first, since they are quick and the files may use up the time.
	tipsErr := l.takeTips(ctx)
	found := l.survey(ctx)
	filesErr := l.keepFiles(ctx, found)
	loss := l.findLoss(ctx)
	result := Result{Nested: l.nested(found)}
	if l.request.purpose == forPreview {
		result.Snapshot = l.new.Snapshot
		if !loss.Empty() {
			result.Losses = []Loss{loss}
		}
		return result, filesErr
	}
	l.new.Reached = l.reached(result.Nested)
	losses, saveErr := l.save(loss)
	result.Snapshot = l.new.Snapshot
	result.Losses = losses
	return result, errors.Join(filesErr, saveErr, tipsErr)
}

func (l *look) changed() bool {
	return l.last.Snapshot.ID == "" || !slices.EqualFunc(l.last.Snapshot.Trees, l.new.Snapshot.Trees, Tree.equal)
}

// save stores the snapshot if it is a new one, and returns the losses that the listener is to hear of.
func (l *look) save(found Loss) ([]Loss, error) {
	l.new.Recent = l.last.Recent
	// A loss is stored first: once the latest state is, it cannot be found again.
	if !found.Empty() {
		if err := l.storeLoss(found); err != nil {
			return []Loss{found}, err
		}
	}
	losses, told := l.tell()
	if l.changed() {
		if err := l.storeSnapshot(); err != nil {
			return losses, err
		}
	} else {
		l.new.Snapshot = l.last.Snapshot
	}
	if l.tips != nil && l.request.purpose == forHook {
		if _, err := putJSON(l.dir, tipsFile, l.tips.new); err != nil {
			return losses, err
		}
	}
	if l.gone() {
		_ = os.Remove(l.dir.Path(tipsFile)) // The next clone in its place has lost none of them.
	}
	if l.new.Snapshot.ID == l.last.Snapshot.ID && !told && found.Empty() && l.sameNotes() {
		l.dir.touch(latestFile, l.now)
		return losses, nil
	}
	_, err := putJSON(l.dir, latestFile, l.new)
	return losses, err
}

func (l *look) sameNotes() bool {
	return l.tips == nil && l.new.Layout.Fingerprint == l.last.Layout.Fingerprint &&
		maps.Equal(l.new.Stamps, l.last.Stamps) && slices.Equal(l.new.Reached, l.last.Reached)
}

func (l *look) storeSnapshot() error {
	size, err := putJSON(l.dir, string(l.new.Snapshot.ID)+snapshotExt, l.new.Snapshot)
	l.added += size
	// What was current until now begins its life now.
	l.dir.touch(string(l.last.Snapshot.ID)+snapshotExt, l.now)
	l.dir.touch(string(l.last.Snapshot.ID)+lossesExt, l.now)
	current := blobsOf(l.new.Snapshot.Trees)
	for blob := range blobsOf(l.last.Snapshot.Trees) {
		if !current[blob] {
			l.dir.touch(blobName(blob), l.now)
		}
	}
	return err
}

// maxReached is how many other clones are remembered, the last reached first.
const maxReached = 100

func (l *look) reached(nested []git.Location) (paths []Path) {
	var all []Path
	for _, at := range slices.Concat(l.request.Reached, nested) {
		all = append(all, Path(at.CommonDir))
	}
	for _, path := range append(all, l.last.Reached...) {
		if path != Path(l.at.CommonDir) && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths[:min(len(paths), maxReached)]
}

// gone reports whether the clone has been removed, or its git directory.
func (l *look) gone() bool {
	_, err := os.Lstat(filepath.Join(l.at.CommonDir, string(git.Head)))
	return errors.Is(err, os.ErrNotExist)
}

func (l *look) hash() git.Hash { return l.new.Layout.Hash }

func headsOf(trees []Tree) (ids []proof.ID) {
	for _, tree := range trees {
		ids = append(ids, tree.Head, tree.Merged)
	}
	return slices.DeleteFunc(ids, func(id proof.ID) bool { return id == "" })
}
