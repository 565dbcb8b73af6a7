package snapshot

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard.example/guard/internal/fspath"
	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// stamped is a file's content for as long as it has that stamp. One that is too large has no blob.
type stamped struct {
	Stamp git.Stamp `json:"stamp"`
	Blob  proof.ID  `json:"blob"`
}

// keeper copies files into the store until a cap is reached. Its methods go on after a failed write, and return the first.
type keeper struct {
	*look
	bytes          int64
	files, ignored int
	buffer         bytes.Buffer
}

// maxNamed is how many skipped files a work tree names.
const maxNamed = 100

// keepFiles fills in the new snapshot. The files that are hardest to make again come first, in all the work trees.
func (l *look) keepFiles(ctx context.Context, found []surveyed) (err error) {
	l.new.Snapshot = Snapshot{Version: formatVersion, ID: newID(l.now), Time: l.now.UTC(), Clone: Path(l.at.CommonDir)}
	l.new.Stamps = map[Path]stamped{}
	if l.request.oneTree {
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
	steps := []func(context.Context, *Tree, surveyed) error{k.keepTracked, k.keepStaged, k.keepIgnored, k.keepUntracked, k.keepReplaced}
	var writeErr error
	for _, step := range steps {
		for i, s := range found {
			if s.err == nil && !s.unasked {
				stepErr := step(ctx, &trees[i], s)
				writeErr = cmp.Or(writeErr, stepErr)
			}
		}
	}
	for _, tree := range trees {
		slices.SortStableFunc(tree.Files, func(a, b File) int { return cmp.Compare(a.Path, b.Path) })
	}
	l.new.Snapshot.Trees = trees
	return errors.Join(err, writeErr)
}

func (k *keeper) keepTracked(ctx context.Context, tree *Tree, s surveyed) error {
	var files []File
	for _, change := range s.Changes {
		// A file that is as staged is read all the same: git may have converted its line ends, or filtered it.
		if !change.Untracked && !change.Missing {
			files = append(files, File{Path: Path(change.Path), Place: Changed, Unstaged: change.Unstaged})
		}
	}
	return k.keepAll(ctx, tree, files)
}

func (k *keeper) keepUntracked(ctx context.Context, tree *Tree, s surveyed) error {
	var paths []string
	for _, change := range s.Changes {
		if change.Untracked {
			paths = append(paths, change.Path)
		}
	}
	fewestFirst(paths)
	err := k.keepAll(ctx, tree, filesIn(Untracked, paths))
	for _, dir := range s.Nested {
		if !k.new.Layout.has(tree.Absolute(Path(dir))) {
			tree.skip(Path(dir), Untracked, Repository)
		}
	}
	return err
}

// keepIgnored also goes on holding those that an earlier command could reach, until they change.
func (k *keeper) keepIgnored(ctx context.Context, tree *Tree, s surveyed) error {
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
	return k.keepAll(ctx, tree, filesIn(Ignored, paths))
}

func (k *keeper) keepReplaced(ctx context.Context, tree *Tree, _ surveyed) error {
	var paths []string
	for _, absolute := range k.request.replaced {
		path, inside := strings.CutPrefix(absolute, string(tree.Path)+"/")
		if inside && !slices.ContainsFunc(tree.Files, func(f File) bool { return f.Path == Path(path) && f.Place.OnDisk() }) {
			paths = append(paths, path)
		}
	}
	return k.keepAll(ctx, tree, filesIn(Replaced, paths))
}

func filesIn(place Place, paths []string) []File {
	files := make([]File, len(paths))
	for i, path := range paths {
		files[i] = File{Path: Path(path), Place: place}
	}
	return files
}

func (k *keeper) keepAll(ctx context.Context, tree *Tree, files []File) (first error) {
	for _, file := range files {
		err := k.keep(ctx, tree, file)
		first = cmp.Or(first, err)
	}
	return first
}

// keep keeps a file or a symbolic link. Any other kind of file holds no work.
func (k *keeper) keep(ctx context.Context, tree *Tree, file File) error {
	absolute := tree.Absolute(file.Path)
	info, err := os.Lstat(absolute)
	switch {
	case isAbsent(err), fspath.Within(absolute, filepath.Dir(k.store.Dir())):
		return nil
	case err != nil:
		tree.skip(file.Path, file.Place, Unreadable)
		return nil //nolint:nilerr // The snapshot names the file.
	case !hasContent(info.Mode()):
		return nil
	}
	stamp := git.StampFrom(info)
	file.Mode = keptMode(info.Mode())
	file.Size = stamp.Size
	// A crash may have torn the copy, since nothing waits for the disk.
	if known := k.last.Stamps[Path(absolute)]; known.Stamp == stamp && k.dir.has(File{Blob: known.Blob, Size: file.Size}) {
		file.Blob = known.Blob
	}
	why := k.room(file)
	if why == "" && file.Blob == "" {
		why, err = k.read(ctx, absolute, &file)
	}
	if why == TooLarge {
		k.new.Stamps[Path(absolute)] = stamped{Stamp: stamp}
	}
	if why != "" {
		tree.skip(file.Path, file.Place, why)
		return err
	}
	if file.Blob != "" {
		k.add(tree, file)
		if stamp.Settled(k.now) {
			k.new.Stamps[Path(absolute)] = stamped{stamp, file.Blob}
		}
	}
	return nil
}

// read leaves the file without a blob if it is gone by now.
func (k *keeper) read(ctx context.Context, absolute string, file *File) (SkipCode, error) {
	if ctx.Err() != nil {
		return NoTime, nil //nolint:nilerr // The snapshot names the file.
	}
	content, err := readContent(absolute, file.Mode, k.store.caps.file, &k.buffer)
	switch {
	case isAbsent(err):
		return "", nil
	case errors.Is(err, errTooLarge):
		return TooLarge, nil
	case err != nil:
		return Unreadable, nil //nolint:nilerr // The snapshot names the file.
	}
	file.Blob = blobID(k.hash(), content)
	file.Size = int64(len(content))
	return k.writeBlob(*file, content)
}

func (k *keeper) writeBlob(file File, content []byte) (SkipCode, error) {
	if k.request.purpose == forPreview || k.dir.has(file) {
		return "", nil
	}
	err := k.dir.MakeDir(blobsDir)
	if err == nil {
		err = k.dir.put(blobName(file.Blob), content)
	}
	if err != nil {
		return Unwritable, err
	}
	k.added += onDisk(file.Size)
	return "", nil
}

func (k *keeper) room(file File) SkipCode {
	switch ignored := file.Place == Ignored; {
	case file.Size > k.store.caps.file, ignored && file.Size > k.store.caps.ignoredFile:
		return TooLarge
	case file.Place == Replaced:
	case k.bytes+file.Size > k.store.caps.snapshot, k.files >= k.store.caps.files, ignored && k.ignored >= k.store.caps.ignoredFiles:
		return TooMuch
	}
	return ""
}

func (k *keeper) add(tree *Tree, file File) {
	tree.Files = append(tree.Files, file)
	k.bytes += file.Size
	k.files++
	if file.Place == Ignored {
		k.ignored++
	}
}

func (t *Tree) skip(path Path, place Place, why SkipCode) {
	if len(t.Skipped) >= maxNamed {
		t.MoreSkipped++
		return
	}
	t.Skipped = append(t.Skipped, Skipped{path, place, why})
}
