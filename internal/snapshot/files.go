package snapshot

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"guard.example/guard/internal/fspath"
	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// stamped is a file's content for as long as it has that stamp. One that is too large has no blob.
type stamped struct {
	Stamp git.Stamp `json:"stamp"`
	Blob  proof.ID  `json:"blob"`
}

// keeper copies files into the store until a cap is reached.
type keeper struct {
	*look
	bytes          int64
	files, ignored int
	buffer         bytes.Buffer
	// failure is the first write to the store that failed.
	failure error
}

// maxNamed is how many skipped files a work tree names.
const maxNamed = 100

// keepFiles fills in the new snapshot. The files that are hardest to make again come first, in all the work trees.
func (l *look) keepFiles(ctx context.Context, found []surveyed) (err error) {
	l.new.Snapshot = Snapshot{Version: formatVersion, ID: newID(l.now), Time: l.now.UTC(), Clone: Path(l.at.CommonDir)}
	l.new.Stamps = map[Path]stamped{}
	if l.oneTree {
		maps.Copy(l.new.Stamps, l.last.Stamps)
	}
	trees := make([]Tree, len(found))
	for i, s := range found {
		trees[i] = Tree{Path: Path(s.tree.Path), Head: s.Head, Branch: s.Branch}
		if s.err != nil || s.unasked {
			// Not having looked must not pass for a loss.
			trees[i] = l.last.Snapshot.tree(trees[i].Path)
		}
		if s.err != nil {
			err = errors.Join(err, fmt.Errorf("cannot look at %s: %w", trees[i].Path, s.err))
		}
	}
	k := keeper{look: l}
	for _, step := range []func(context.Context, *Tree, surveyed){k.keepTracked, k.keepStaged, k.keepIgnored, k.keepUntracked, k.keepReplaced} {
		for i, s := range found {
			if s.err == nil && !s.unasked {
				step(ctx, &trees[i], s)
			}
		}
	}
	for _, tree := range trees {
		slices.SortStableFunc(tree.Files, func(a, b File) int { return cmp.Compare(a.Path, b.Path) })
	}
	l.new.Snapshot.Trees = trees
	return errors.Join(err, k.failure)
}

func (k *keeper) keepTracked(ctx context.Context, tree *Tree, s surveyed) {
	for _, change := range s.Changes {
		// A file that is as staged is read all the same: git may have converted its line ends, or filtered it.
		if !change.Untracked && !change.Missing {
			k.keep(ctx, tree, File{Path: Path(change.Path), Place: Changed, Unstaged: change.Unstaged})
		}
	}
}

func (k *keeper) keepUntracked(ctx context.Context, tree *Tree, s surveyed) {
	var paths []string
	for _, change := range s.Changes {
		if change.Untracked {
			paths = append(paths, change.Path)
		}
	}
	fewestFirst(paths)
	for _, path := range paths {
		k.keep(ctx, tree, File{Path: Path(path), Place: Untracked})
	}
	for _, dir := range s.Nested {
		if !slices.ContainsFunc(k.new.Layout.Trees, func(t workTree) bool { return string(t.Path) == tree.Absolute(Path(dir)) }) {
			tree.skip(Path(dir), Untracked, Repository)
		}
	}
}

// keepIgnored also goes on holding those that an earlier command could reach, until they change.
func (k *keeper) keepIgnored(ctx context.Context, tree *Tree, s surveyed) {
	paths := slices.Clone(s.Ignored)
	for _, file := range k.last.Snapshot.tree(tree.Path).Files {
		absolute := tree.Absolute(file.Path)
		if file.Place == Ignored && k.holds(absolute, file) &&
			!slices.ContainsFunc(s.Changes, func(c git.Change) bool { return c.Path == string(file.Path) }) {
			paths = append(paths, string(file.Path))
		}
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)
	fewestFirst(paths)
	for _, path := range paths {
		k.keep(ctx, tree, File{Path: Path(path), Place: Ignored})
	}
}

func (k *keeper) keepReplaced(ctx context.Context, tree *Tree, _ surveyed) {
	for _, absolute := range k.replaced {
		path, inside := strings.CutPrefix(absolute, string(tree.Path)+"/")
		if inside && !slices.ContainsFunc(tree.Files, func(f File) bool { return f.Path == Path(path) && f.Place.OnDisk() }) {
			k.keep(ctx, tree, File{Path: Path(path), Place: Replaced})
		}
	}
}

// keep keeps a file or a symbolic link. Any other kind of file holds no work.
func (k *keeper) keep(ctx context.Context, tree *Tree, file File) {
	absolute := tree.Absolute(file.Path)
	info, err := os.Lstat(absolute)
	switch {
	case isAbsent(err), fspath.Within(absolute, filepath.Dir(k.Dir())):
		return
	case err != nil:
		tree.skip(file.Path, file.Place, Unreadable)
		return
	case !hasContent(info.Mode()):
		return
	}
	stamp := git.StampFrom(info)
	file.Mode, file.Size = keptMode(info.Mode()), stamp.Size
	// A crash may have torn the copy, since nothing waits for the disk.
	if known := k.last.Stamps[Path(absolute)]; known.Stamp == stamp && k.dir.has(File{Blob: known.Blob, Size: file.Size}) {
		file.Blob = known.Blob
	}
	why := k.room(file)
	if why == "" && file.Blob == "" {
		why = k.read(ctx, absolute, &file)
	}
	if why == TooLarge {
		k.new.Stamps[Path(absolute)] = stamped{Stamp: stamp}
	}
	if why != "" {
		tree.skip(file.Path, file.Place, why)
		return
	}
	if file.Blob != "" {
		k.add(tree, file)
		if stamp.Settled(k.now) {
			k.new.Stamps[Path(absolute)] = stamped{stamp, file.Blob}
		}
	}
}

// read leaves the file without a blob if it is gone by now.
func (k *keeper) read(ctx context.Context, absolute string, file *File) Why {
	if ctx.Err() != nil {
		return NoTime
	}
	content, err := readContent(absolute, file.Mode, k.caps.file, &k.buffer)
	switch {
	case isAbsent(err):
		return ""
	case errors.Is(err, errTooLarge):
		return TooLarge
	case err != nil:
		return Unreadable
	}
	file.Blob, file.Size = blobID(k.hash(), content), int64(len(content))
	return k.store(*file, content)
}

func (k *keeper) store(file File, content []byte) Why {
	if k.dry || k.dir.has(file) {
		return ""
	}
	err := k.dir.MakeDir(blobsDir)
	if err == nil {
		err = k.dir.put(blobName(file.Blob), content)
	}
	if err != nil {
		k.failure = cmp.Or(k.failure, err)
		return Unwritable
	}
	k.added += onDisk(file.Size)
	return ""
}

func (k *keeper) room(file File) Why {
	switch ignored := file.Place == Ignored; {
	case file.Size > k.caps.file, ignored && file.Size > k.caps.ignoredFile:
		return TooLarge
	case file.Place == Replaced:
	case k.bytes+file.Size > k.caps.snapshot, k.files >= k.caps.files, ignored && k.ignored >= k.caps.ignoredFiles:
		return TooMuch
	}
	return ""
}

func (k *keeper) add(tree *Tree, file File) {
	tree.Files = append(tree.Files, file)
	k.bytes, k.files = k.bytes+file.Size, k.files+1
	if file.Place == Ignored {
		k.ignored++
	}
}

func (t *Tree) skip(path Path, place Place, why Why) {
	if len(t.Skipped) >= maxNamed {
		t.MoreSkipped++
		return
	}
	t.Skipped = append(t.Skipped, Skipped{path, place, why})
}

// holds reports whether a file on the disk has the given content.
func (l *look) holds(absolute string, file File) bool {
	if known, isKnown := l.last.Stamps[Path(absolute)]; isKnown && known.Stamp == git.StampOf(absolute) {
		return known.Blob == file.Blob
	}
	return hasBytes(absolute, file)
}

func hasBytes(absolute string, file File) bool {
	stamp := git.StampOf(absolute)
	if stamp == (git.Stamp{}) || stamp.Size != file.Size || !hasContent(stamp.Mode) {
		return false
	}
	content, err := readContent(absolute, stamp.Mode, file.Size, &bytes.Buffer{})
	return err == nil && blobID(git.HashOf(file.Blob), content) == file.Blob
}

var errTooLarge = errors.New("too large")

// readContent returns the bytes of a file or the target of a link. They last until the buffer is used again.
func readContent(absolute string, mode fs.FileMode, limit int64, buffer *bytes.Buffer) ([]byte, error) {
	if mode&fs.ModeSymlink != 0 {
		target, err := os.Readlink(absolute)
		return []byte(target), err
	}
	// It may have become a link or a pipe since it was looked at.
	file, err := os.OpenFile(absolute, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	buffer.Reset()
	if info, err := file.Stat(); err == nil {
		buffer.Grow(int(min(info.Size(), limit)) + bytes.MinRead)
	}
	if size, err := buffer.ReadFrom(io.LimitReader(file, limit+1)); err != nil || size > limit {
		return nil, cmp.Or(err, errTooLarge)
	}
	return buffer.Bytes(), nil
}

func hasContent(mode fs.FileMode) bool { return mode.IsRegular() || mode&fs.ModeSymlink != 0 }

func keptMode(mode fs.FileMode) fs.FileMode {
	if mode&fs.ModeSymlink != 0 {
		return fs.ModeSymlink // Systems differ on a link's permissions, and heed none.
	}
	return mode.Perm()
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
