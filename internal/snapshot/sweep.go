package snapshot

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"guard.example/guard/internal/fspath"
	"guard.example/guard/proof"
)

// This file keeps the store within its caps. A file's life starts when it stops being part of the latest snapshot, and
// its time says when that was. So nothing needs to read the older snapshots.

// usageFile holds the store's size at the last sweep, plus what has been added since. sweptFile only has that sweep's time.
const usageFile, sweptFile = "usage", "swept"

const sweepInterval = time.Hour

// onDisk rounds a size up to the blocks of a usual file system.
func onDisk(size int64) int64 {
	const block = 4096
	return (size/block + 1) * block
}

// account adds to the store's size, and sweeps if that or the time calls for it. The caller holds no clone's lock.
func (s *Store) account(ctx context.Context, added int64) error {
	if added == 0 && s.dir.Fresh(sweptFile, sweepInterval) || ctx.Err() != nil {
		return nil
	}
	lock, err := s.dir.Lock(ctx, usageFile)
	if err != nil {
		return err
	}
	defer lock.Close()
	stored, _ := os.ReadFile(lock.Name())
	usage, unknown := strconv.ParseInt(string(stored), 10, 64)
	usage += added
	if unknown != nil || usage > s.caps.store || !s.dir.Fresh(sweptFile, sweepInterval) {
		if usage, err = s.sweep(ctx); err == nil {
			err = s.dir.Write(sweptFile, []byte("\n"))
		}
	}
	return errors.Join(err, s.dir.Write(usageFile, strconv.AppendInt(nil, usage, 10)))
}

// evictionRank is the order in which files go when the store is full.
type evictionRank int

const (
	// cache can be made again.
	cache evictionRank = iota
	// superseded is an older version of work that has gone on since.
	superseded
	// vanished is the only copy of work that was destroyed.
	vanished
	// current is the latest snapshot.
	current
)

type storedFile struct {
	dir  cloneDir
	name string
	size int64
	time time.Time
	rank evictionRank
}

// sweep removes what has expired. If the store is over its cap, it then clears a fifth of that. It returns what is left.
func (s *Store) sweep(ctx context.Context) (usage int64, _ error) {
	dirs, err := s.allDirs()
	if err != nil {
		return 0, err
	}
	var files []storedFile
	for _, dir := range dirs {
		files = append(files, dir.list()...)
	}
	// One large file that changes at every call must not push out a week of small ones.
	large := func(f storedFile) int64 { return min(f.size/s.caps.ignoredFile, 1) }
	slices.SortFunc(files, func(a, b storedFile) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(large(b), large(a)), a.time.Compare(b.time))
	})
	toRemove := map[cloneDir][]storedFile{}
	files = slices.DeleteFunc(files, func(f storedFile) bool {
		expired := time.Since(f.time) > life || strings.HasPrefix(f.name, tempPrefix) && time.Since(f.time) > sweepInterval
		if expired {
			toRemove[f.dir] = append(toRemove[f.dir], f)
		} else {
			usage += f.size
		}
		return expired
	})
	for full := usage > s.caps.store; full && usage > s.caps.store/5*4; files = files[1:] {
		toRemove[files[0].dir] = append(toRemove[files[0].dir], files[0])
		usage -= files[0].size
	}
	for dir, files := range toRemove {
		err = errors.Join(err, dir.remove(ctx, files))
	}
	return usage, err
}

// list returns a clone's files. What is still current counts as written at the last look.
func (d cloneDir) list() (files []storedFile) {
	var lastLook time.Time
	if info, err := os.Stat(d.Path(latestFile)); err == nil {
		lastLook = info.ModTime()
	}
	ranks := d.ranks()
	_ = filepath.WalkDir(string(d.Dir), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return nil //nolint:nilerr // The next sweep finds what this one cannot.
		}
		name, _ := filepath.Rel(string(d.Dir), path)
		if info, err := entry.Info(); err == nil && name != lockFile {
			f := storedFile{dir: d, name: name, size: onDisk(info.Size()), time: info.ModTime(), rank: cmp.Or(ranks[name], superseded)}
			if fspath.Within(name, indexesDir) {
				f.rank = cache
			}
			if f.rank == current && lastLook.After(f.time) {
				f.time = lastLook
			}
			files = append(files, f)
		}
		return nil
	})
	return files
}

func (d cloneDir) ranks() map[string]evictionRank {
	ranks := map[string]evictionRank{latestFile: current, tipsFile: current}
	mark := func(id ID, blobs map[proof.ID]bool, rank evictionRank) {
		ranks[string(id)+snapshotExt], ranks[string(id)+lossesExt] = rank, rank
		for blob := range blobs {
			ranks[blobName(blob)] = rank
		}
	}
	ids, _ := d.ids(lossesExt) // What cannot be listed is not swept either.
	for _, id := range ids {
		losses, _ := d.losses(id) // What is damaged is worth nothing.
		for _, loss := range losses {
			mark(id, blobsOf(loss.Trees), vanished)
		}
	}
	last, _ := readJSON[latest](d, latestFile)
	mark(last.Snapshot.ID, blobsOf(last.Snapshot.Trees), current)
	return ranks
}

// remove passes over a file that a look has taken up again since it was listed.
func (d cloneDir) remove(ctx context.Context, files []storedFile) error {
	lock, err := d.lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	now := map[string]storedFile{}
	for _, f := range d.list() {
		now[f.name] = f
	}
	for _, f := range files {
		if now[f.name].rank != f.rank || !now[f.name].time.Equal(f.time) {
			continue
		}
		switch f.rank {
		case current: // The next look must not count on it.
			err = errors.Join(err, os.RemoveAll(d.Path(latestFile)))
		case cache: // An index and its notes go together.
			f.name = filepath.Dir(f.name)
		}
		err = errors.Join(err, os.RemoveAll(d.Path(f.name)))
	}
	if len(d.list()) == 0 {
		err = errors.Join(err, os.RemoveAll(string(d.Dir)))
	}
	return err
}
