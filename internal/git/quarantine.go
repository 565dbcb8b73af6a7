package git

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Quarantine is a repository whose new objects stay apart, until they are either admitted or discarded.
type Quarantine struct {
	*Repo
	dir string
}

// Quarantine returns an empty one. Should guard be killed, gc removes a directory of that name in the end.
func (r *Repo) Quarantine() (Quarantine, error) {
	dir, err := os.MkdirTemp(filepath.Join(r.CommonDir, "objects"), "tmp_objdir-guard-")
	apart := *r
	apart.Git = r.writingObjectsTo(dir).Configured("fetch.unpackLimit=1")
	return Quarantine{&apart, dir}, err
}

// Scratch returns a Git whose new objects are never admitted. They go to a temporary directory, which discard removes,
// so the repository need not be writable.
func (r *Repo) Scratch() (_ Git, discard func(), _ error) {
	dir, err := os.MkdirTemp("", "guard-objects")
	return r.writingObjectsTo(dir), func() { _ = os.RemoveAll(dir) }, err
}

// writingObjectsTo returns a Git that sees the repository's objects, and puts any new ones in another directory.
func (r *Repo) writingObjectsTo(dir string) Git {
	return r.With("GIT_OBJECT_DIRECTORY="+dir, "GIT_ALTERNATE_OBJECT_DIRECTORIES="+quoteAlternate(r.CommonDir))
}

// Admit moves the objects into the repository.
func (q Quarantine) Admit() error {
	var files, indexes []string
	err := fs.WalkDir(os.DirFS(q.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.IsDir():
		case strings.HasSuffix(name, ".idx"):
			indexes = append(indexes, name) // git takes a pack for whole once it has an index.
		default:
			files = append(files, name)
		}
		return err
	})
	for _, name := range slices.Concat(files, indexes) {
		to := filepath.Join(filepath.Dir(q.dir), name)
		if err == nil {
			err = os.MkdirAll(filepath.Dir(to), 0o777)
		}
		if err == nil {
			err = os.Rename(filepath.Join(q.dir, name), to)
		}
	}
	return err
}

// Discard removes whatever has not been admitted.
func (q Quarantine) Discard() { _ = os.RemoveAll(q.dir) }
