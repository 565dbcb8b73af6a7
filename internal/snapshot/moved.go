package snapshot

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// maxDestinations is how many directories are searched for a file that may have been moved.
const maxDestinations = 16

// destinations are the paths that a command names and that exist once it has run. It may have moved or copied a file
// there, out of every snapshot's sight: into an ignored directory, or out of the clone.
type destinations struct {
	filesBySize map[int64][]string
	dirs        []string
}

func destinationsAmong(paths []string) destinations {
	d := destinations{filesBySize: map[int64][]string{}}
	for _, path := range paths {
		switch stamp := git.StampOf(path); {
		case !stamp.Mode.IsDir():
			d.filesBySize[stamp.Size] = append(d.filesBySize[stamp.Size], path)
		case len(d.dirs) < maxDestinations && !slices.Contains(d.dirs, path):
			d.dirs = append(d.dirs, path)
		}
	}
	return d
}

// candidates returns where a file may be now. Any of the directories above it may have gone with it.
func (d destinations) candidates(path Path, size int64) []string {
	paths := slices.Clone(d.filesBySize[size][:min(len(d.filesBySize[size]), maxDestinations)])
	for rest, more := string(path), true; more; _, rest, more = strings.Cut(rest, "/") {
		for _, dir := range d.dirs {
			paths = append(paths, filepath.Join(dir, rest))
		}
	}
	return paths
}

// withoutMoved drops the files that are now at one of the destinations.
func (c comparison) withoutMoved(tree Tree, to destinations) Tree {
	tree.Files = slices.DeleteFunc(tree.Files, func(f File) bool {
		return slices.ContainsFunc(to.candidates(f.Path, f.Size), func(path string) bool { return hasBytes(path, f) })
	})
	// Of a file that was too large to read, only the stamp is known.
	tree.Skipped = slices.DeleteFunc(tree.Skipped, func(s Skipped) bool {
		was, isKnown := c.last.Stamps[Path(tree.Absolute(s.Path))]
		return isKnown && slices.ContainsFunc(to.candidates(s.Path, was.Stamp.Size), func(path string) bool {
			now := git.StampOf(path)
			return now.Size == was.Stamp.Size && now.Modified == was.Stamp.Modified
		})
	})
	return tree
}

// withoutRenamed drops the files that the command has both moved and edited. Their new names hold a content that the
// last look found nowhere: an old one means that the edits were thrown away, or that another file has taken the place.
func (c comparison) withoutRenamed(ctx context.Context, tree Tree) Tree {
	if len(c.request.Moved) == 0 || c.gone() {
		return tree
	}
	now, contents := versionsOf(c.new.Snapshot.tree(tree.Path)), map[Path][]proof.ID{}
	var all []proof.ID
	for _, file := range tree.Files {
		for _, name := range c.newNames(tree, file.Path) {
			if blob := cmp.Or(now[name].disk.Blob, c.saved()[string(name)]); blob != "" && git.StampOf(tree.Absolute(name)).Size > 0 {
				contents[file.Path], all = append(contents[file.Path], blob), append(all, blob)
			}
		}
	}
	if len(all) == 0 {
		return tree
	}
	repo, err := c.repo()
	if err != nil {
		return tree
	}
	committed, err := repo.BlobsReachable(ctx, all, headsOf([]Tree{tree}), 1)
	uncommitted := blobsOf(c.last.Snapshot.Trees)
	isNew := func(blob proof.ID) bool { return err == nil && !committed[blob] && !uncommitted[blob] }
	tree.Files = slices.DeleteFunc(tree.Files, func(f File) bool { return slices.ContainsFunc(contents[f.Path], isNew) })
	return tree
}

// newNames returns the paths of the work tree to which the command says that it moves a file, or a directory above it.
func (c comparison) newNames(tree Tree, path Path) (names []Path) {
	absolute := tree.Absolute(path)
	for source := absolute; len(source) > len(tree.Path); source = filepath.Dir(source) {
		for _, destination := range c.request.Moved[source] {
			if name, inside := strings.CutPrefix(destination+absolute[len(source):], string(tree.Path)+"/"); inside {
				names = append(names, Path(name))
			}
		}
	}
	return names
}
