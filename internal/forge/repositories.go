package forge

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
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
		folder := filepath.Join(i.Root, owner.Name())
		// An owner may be a link to another disk. A disk of the root's own has lost+found, which only root may read.
		if info, err := os.Stat(folder); err == nil && !info.IsDir() || owner.Name() == "lost+found" {
			continue
		}
		entries, err := os.ReadDir(folder)
		if err != nil && !missing(folder) {
			return nil, fmt.Errorf("cannot list the repositories: %w", err)
		}
		for _, entry := range entries {
			dir := filepath.Join(folder, entry.Name())
			if filepath.Ext(dir) == ".git" && !missing(filepath.Join(dir, "HEAD")) {
				repositories = append(repositories, repositoryIn(dir))
			}
		}
	}
	return repositories, nil
}
