package snapshot

import (
	"path/filepath"
	"slices"
	"strings"

	"guard.example/guard/internal/git"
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

// withoutMoved drops the files that are now at one of the destinations, or that have been edited under a new name.
func (c comparison) withoutMoved(tree Tree, to destinations) Tree {
	edited := c.edited()
	holdsNewWork := func(path Path) bool { return edited[path] || c.saved()[string(path)] != "" }
	tree.Files = slices.DeleteFunc(tree.Files, func(f File) bool {
		return slices.ContainsFunc(c.newNames(tree, f.Path), holdsNewWork) ||
			slices.ContainsFunc(to.candidates(f.Path, f.Size), func(path string) bool { return hasBytes(path, f) })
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
