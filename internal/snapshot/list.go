package snapshot

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"guard.example/guard/internal/fspath"
	"guard.example/guard/internal/git"
)

// Entry is a snapshot, and what has vanished after it.
type Entry struct {
	Snapshot
	Losses []Loss
}

// Scope is the clones whose snapshots a command is about.
type Scope struct {
	store *Store
	dirs  []cloneDir
	// here is the clone that the command runs in, if any.
	here *git.Location
}

// All returns the scope of every clone.
func (s *Store) All() (Scope, error) {
	dirs, err := s.allDirs()
	return Scope{store: s, dirs: dirs}, err
}

// Around returns the scope of the clone around a directory, with the others that its agents have reached. Outside any
// clone it is that of the clones which are or were under the directory, or around it.
func (s *Store) Around(dir string) (Scope, error) {
	if at, inClone := git.Locate(dir); inClone {
		own := s.dirOf(at.CommonDir)
		scope := Scope{store: s, dirs: []cloneDir{own}, here: &at}
		last, _ := readJSON[latest](own, latestFile) // It only widens the scope.
		for _, other := range last.Reached {
			scope.dirs = append(scope.dirs, s.dirOf(string(other)))
		}
		return scope, nil
	}
	scope, err := s.All()
	scope.dirs = slices.DeleteFunc(scope.dirs, func(d cloneDir) bool {
		last, _ := readJSON[latest](d, latestFile)
		clone := git.RepoDir(string(last.Snapshot.Clone))
		return clone == "" || !fspath.Within(clone, dir) && !fspath.Within(dir, clone)
	})
	return scope, err
}

// ids returns the snapshots that have a file of that kind.
func (d cloneDir) ids(ext string) (ids []ID, _ error) {
	entries, err := os.ReadDir(string(d.Dir))
	for _, entry := range entries {
		if id, found := strings.CutSuffix(entry.Name(), ext); found {
			ids = append(ids, ID(id))
		}
	}
	return ids, unreadable(err)
}

// unreadable words an error in listing the store. A directory that has never been made has no snapshots.
func unreadable(err error) error {
	if unlessAbsent(err) == nil {
		return nil
	}
	return fmt.Errorf("cannot read the snapshots: %w", err)
}

type stored struct {
	dir cloneDir
	id  ID
}

func (s Scope) newestFirst(ext string) (all []stored, err error) {
	for _, dir := range s.dirs {
		ids, listErr := dir.ids(ext)
		for _, id := range ids {
			all = append(all, stored{dir, id})
		}
		err = cmp.Or(err, listErr)
	}
	slices.SortFunc(all, func(a, b stored) int { return cmp.Compare(b.id, a.id) })
	return all, err
}

func (s stored) read() (Entry, error) {
	snapshot, err := readJSON[Snapshot](s.dir, string(s.id)+snapshotExt)
	if err == nil && snapshot.Version > formatVersion {
		err = fmt.Errorf("the snapshot %s was written by a newer guard", s.id)
	}
	if err != nil {
		return Entry{}, err
	}
	losses, err := s.dir.losses(s.id)
	return Entry{snapshot, losses}, err
}

// Each calls a function with every snapshot that has something to show, the newest first, until it returns false.
// It goes on after one that cannot be read.
func (s Scope) Each(visit func(Entry) bool) error {
	all, err := s.newestFirst(snapshotExt)
	for _, one := range all {
		entry, readErr := one.read()
		err = errors.Join(err, unlessAbsent(readErr))
		blank := len(entry.Losses) == 0 && !slices.ContainsFunc(entry.Trees, func(t Tree) bool { return !t.empty() })
		if !blank && !visit(entry) {
			break
		}
	}
	return err
}

// ErrUnknown means that nothing is kept under an id or a path.
var ErrUnknown = errors.New("cannot recover")

// find looks a snapshot of any clone up.
func (s *Store) find(id ID) (Entry, error) {
	scope, err := s.All()
	all, listErr := scope.newestFirst(snapshotExt)
	for _, one := range all {
		if one.id == id {
			return one.read()
		}
	}
	return Entry{}, cmp.Or(err, listErr, fmt.Errorf("%w from %s: no snapshot has that id; see guard snapshots --all", ErrUnknown, Path(id)))
}
