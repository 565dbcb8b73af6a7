package snapshot

import (
	"cmp"
	"context"
	"io/fs"
	"slices"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// keepStaged keeps the index's versions. git has them too, but only until a gc finds that nothing names them.
func (k *keeper) keepStaged(ctx context.Context, tree *Tree, s surveyed) (first error) {
	var files []File
	var unknown []proof.ID
	conflicts := false
	sizeOf := map[proof.ID]int64{}
	for _, file := range slices.Concat(k.last.Snapshot.tree(tree.Path).Files, tree.Files) {
		sizeOf[file.Blob] = file.Size
	}
	for _, change := range s.Changes {
		for _, entry := range change.Staged {
			if entry.Mode == git.Gitlink {
				continue
			}
			file := File{Path: Path(change.Path), Place: stages[entry.Stage], Mode: stagedMode(entry.Mode), Blob: entry.ID, Size: -1}
			if size, isKnown := sizeOf[entry.ID]; isKnown && k.dir.has(File{Blob: entry.ID, Size: size}) {
				file.Size = size
			} else {
				unknown = append(unknown, entry.ID)
			}
			files = append(files, file)
			conflicts = conflicts || entry.Stage > 0
		}
	}
	g := k.store.git.InWorkTree(s.tree)
	blobs := stagedBlobs{git: g, sizes: map[proof.ID]int64{}}
	defer blobs.close()
	sizes, _ := g.Sizes(ctx, unknown) // A blob without a size is named as unreadable.
	for i, size := range sizes {
		blobs.sizes[unknown[i]] = int64(size)
	}
	for _, file := range files {
		why, err := k.keepBlob(ctx, &file, &blobs)
		first = cmp.Or(first, err)
		if why != "" {
			tree.skip(file.Path, file.Place, why)
		} else {
			k.add(tree, file)
		}
	}
	if last := k.last.Snapshot.tree(tree.Path); conflicts || s.tree.Merging() {
		merged, _ := g.RevParse(ctx, "AUTO_MERGE") // It only spares a needless message.
		tree.Merged, _ = proof.ParseID(merged)
	} else if last.Head == tree.Head && len(files) > 0 {
		tree.Merged = last.Merged
	}
	return first
}

func (k *keeper) keepBlob(ctx context.Context, file *File, blobs *stagedBlobs) (SkipCode, error) {
	if file.Size >= 0 {
		return k.room(*file), nil
	}
	size, isKnown := blobs.sizes[file.Blob]
	if !isKnown || size < 0 {
		return Unreadable, nil
	}
	file.Size = size
	if why := k.room(*file); why != "" || k.request.purpose == forPreview {
		return why, nil
	}
	if k.dir.has(*file) {
		return "", nil
	}
	content, err := blobs.read(ctx, *file)
	if err != nil {
		return Unreadable, nil //nolint:nilerr // The snapshot names the file.
	}
	return k.writeBlob(*file, content)
}

// stagedBlobs reads blobs one at a time, so that only one is ever in memory.
type stagedBlobs struct {
	git     git.Git
	sizes   map[proof.ID]int64
	process *git.Process
	buffer  []byte
}

func (b *stagedBlobs) read(ctx context.Context, file File) (_ []byte, err error) {
	if b.process == nil {
		if b.process, err = b.git.Start(ctx, "cat-file", "--batch"); err != nil {
			return nil, err
		}
	}
	b.process.Send([]byte(file.Blob + "\n"))
	object, err := git.ReadBatched(b.process.Stdout, int(file.Size), b.buffer)
	b.buffer = object.Content
	if err == nil && object.Type != proof.BlobObject {
		err = fs.ErrNotExist
	}
	return object.Content, err
}

func (b *stagedBlobs) close() { b.process.Close() }

func stagedMode(mode git.Mode) fs.FileMode {
	switch mode {
	case git.Symlink:
		return fs.ModeSymlink
	case git.Executable:
		return 0o755
	}
	return 0o644
}
