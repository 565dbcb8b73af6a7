package snapshot

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/harness"
	"guard.example/guard/internal/state"
	"guard.example/guard/proof"
)

// caps are the limits of a store, in bytes and in files.
type caps struct {
	file, ignoredFile, snapshot, store int64
	files, ignoredFiles                int
}

var statedCaps = caps{file: 32 << 20, ignoredFile: 1 << 20, snapshot: 256 << 20, store: 2 << 30, files: 20_000, ignoredFiles: 1000}

// life is how long a snapshot is kept after the work was last seen in that state.
const life = 7 * 24 * time.Hour

// Store holds the snapshots of all of a user's clones.
type Store struct {
	git  git.Git
	dir  state.Dir
	caps caps
}

// Open finds the user's store. It need not exist yet.
func Open(g git.Git) (*Store, error) {
	dir, err := harness.StateDir(g.Env)
	return &Store{git: g.Offline(), dir: state.Dir(filepath.Join(dir, "snapshots")), caps: statedCaps}, err
}

// Dir returns the store's directory.
func (s *Store) Dir() string { return string(s.dir) }

// Writable says why the store could not be written, without making it.
func (s *Store) Writable() error {
	dir := s.Dir()
	for git.StampOf(dir) == (git.Stamp{}) {
		dir = filepath.Dir(dir)
	}
	file, err := os.CreateTemp(dir, tempPrefix)
	if err != nil {
		return err
	}
	_, err = file.WriteString("\n")
	return errors.Join(err, file.Close(), os.Remove(file.Name()))
}

// create makes the store, or makes it private again: it holds whatever secrets the work trees do.
func (s *Store) create() error {
	const private = 0o700
	if info, err := os.Stat(s.Dir()); err == nil && info.Mode().Perm() == private {
		return nil
	}
	if err := os.MkdirAll(s.Dir(), private); err != nil {
		return err
	}
	return os.Chmod(s.Dir(), private)
}

// cloneDir is one clone's part of the store. Whoever writes in it holds its lock. Readers need none, since each file
// is renamed into place.
type cloneDir struct{ state.Dir }

// What a cloneDir holds beside ID.json for each snapshot.
const (
	lockFile    = "lock"
	latestFile  = "latest"
	tipsFile    = "tips"
	blobsDir    = "blobs"
	indexesDir  = "indexes"
	snapshotExt = ".json"
	lossesExt   = ".vanished"
	tempPrefix  = "tmp-"
)

func (s *Store) dirOf(commonDir string) cloneDir {
	return cloneDir{state.Dir(s.dir.Path(state.Name(commonDir)))}
}

func (s *Store) allDirs() (dirs []cloneDir, _ error) {
	entries, err := os.ReadDir(s.Dir())
	for _, entry := range entries {
		if entry.IsDir() {
			dirs = append(dirs, cloneDir{state.Dir(s.dir.Path(entry.Name()))})
		}
	}
	return dirs, unreadable(err)
}

func (d cloneDir) lock(ctx context.Context) (*os.File, error) { return d.Lock(ctx, lockFile) }

// put writes a file whole or not at all. It does not wait for the disk, so a crash may tear a blob.
// Then [cloneDir.has] finds its size wrong, or [cloneDir.content] its hash.
func (d cloneDir) put(name string, content []byte) error {
	temp := d.Path(tempPrefix + rand.Text())
	err := os.WriteFile(temp, content, 0o600)
	if err == nil {
		err = os.Rename(temp, d.Path(name))
	}
	if err != nil {
		_ = os.Remove(temp) // It may be what fills the disk.
	}
	return err
}

func putJSON[T any](d cloneDir, name string, value T) (size int64, _ error) {
	content, err := json.Marshal(value)
	if err != nil {
		return 0, err
	}
	return int64(len(content)), d.put(name, content)
}

// readJSON returns the zero value with any error.
func readJSON[T any](d cloneDir, name string) (T, error) {
	var value, zero T
	content, err := os.ReadFile(d.Path(name))
	if err != nil {
		return zero, err
	}
	if err := json.Unmarshal(content, &value); err != nil {
		return zero, fmt.Errorf("%s is damaged: %w", d.Path(name), err)
	}
	return value, nil
}

func blobName(id proof.ID) string { return blobsDir + "/" + filepath.Base(string(id)) }

// has goes by the size alone, since it is asked of every file at every look.
func (d cloneDir) has(file File) bool {
	info, err := os.Lstat(d.Path(blobName(file.Blob)))
	return err == nil && info.Size() == file.Size
}

func blobID(hash git.Hash, content []byte) proof.ID {
	return hash.ID(git.Object{Type: proof.BlobObject, Content: content})
}

// content returns a file's bytes, if they are still what was kept.
func (d cloneDir) content(file File) ([]byte, error) {
	content, err := os.ReadFile(d.Path(blobName(file.Blob)))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("it is no longer kept: the store was full")
	}
	if err == nil && blobID(git.HashOf(file.Blob), content) != file.Blob {
		return nil, errors.New("its copy in the store is damaged")
	}
	return content, err
}

// touch starts a file's life anew. One that is gone has no life to lose.
func (d cloneDir) touch(name string, now time.Time) { _ = os.Chtimes(d.Path(name), now, now) }

// newID returns the second, in UTC, and enough else to keep the snapshots of one second in order and apart.
func newID(now time.Time) ID {
	return ID(now.UTC().Format("20060102-150405-") + fmt.Sprintf("%03d", now.Nanosecond()/1e6) + strings.ToLower(rand.Text()[:3]))
}

func unlessAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
