package forge

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"guard.example/guard/internal/fspath"
	"guard.example/guard/internal/git"
)

// Repository is a repository or a wiki of the forge.
type Repository struct {
	// Name is OWNER/NAME, in lower case as on disk. A wiki's ends in .wiki.
	Name string
	Dir  string
}

func repositoryIn(dir string) Repository {
	return Repository{Name: filepath.Base(filepath.Dir(dir)) + "/" + strings.TrimSuffix(filepath.Base(dir), ".git"), Dir: dir}
}

// Repositories lists what is on disk, by name. That includes repositories that the forge has yet to adopt.
func (i *Instance) Repositories() ([]Repository, error) {
	owners, err := os.ReadDir(i.Root)
	if err != nil && !missing(i.Root) {
		return nil, fmt.Errorf("cannot list the repositories: %w", err)
	}
	var repositories []Repository
	for _, owner := range owners {
		ownerDir := filepath.Join(i.Root, owner.Name())
		// An owner may be a link to another disk. A disk of the root's own has lost+found, which only root may read.
		if info, err := os.Stat(ownerDir); err == nil && !info.IsDir() || owner.Name() == "lost+found" {
			continue
		}
		entries, err := os.ReadDir(ownerDir)
		if err != nil && !missing(ownerDir) {
			return nil, fmt.Errorf("cannot list the repositories: %w", err)
		}
		for _, entry := range entries {
			dir := filepath.Join(ownerDir, entry.Name())
			if filepath.Ext(dir) == ".git" && !missing(filepath.Join(dir, "HEAD")) {
				repositories = append(repositories, repositoryIn(dir))
			}
		}
	}
	return repositories, nil
}

// markerName is a file in the repository root that holds the path of app.ini. No owner's name can start with a dot.
const markerName = ".guard-forge"

// MarkerPath returns the file by which Enter finds the instance. Nothing in a repository of Forgejo 16 names it.
func (i *Instance) MarkerPath() string { return filepath.Join(i.Root, markerName) }

func markerAbove(dir string) string { return filepath.Join(dir, "..", "..", markerName) }

// Holds reports whether dir is a repository of a guarded forge.
func Holds(dir string) bool { return fspath.Exists(markerAbove(dir)) && filepath.Ext(dir) == ".git" }

// Enter returns the instance that Holds a repository. It assumes the repository's owner first, since the marker
// and all that it leads to are that user's to write. It fails with ErrCopied if that is another instance, or none.
func Enter(dir string, env git.Env) (*Instance, Repository, error) {
	if err := assumeOwnerOf(dir); err != nil {
		return nil, Repository{}, err
	}
	instance, err := Of(dir, env)
	return instance, repositoryIn(dir), err
}

// Of returns the instance that Holds a repository, as Enter does, but stays the user that it is.
func Of(dir string, env git.Env) (*Instance, error) {
	instance, err := Find(readMarker(markerAbove(dir)), env)
	if err != nil { // A backup may have outlived its forge.
		return nil, fmt.Errorf("%w\n%w", ErrCopied, err)
	}
	if !fspath.Same(instance.Root, filepath.Dir(markerAbove(dir))) {
		return nil, ErrCopied
	}
	return instance, nil
}
