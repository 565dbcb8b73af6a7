package forge

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"guard.example/guard/internal/git"
)

// signpost is a file in the repository root that holds the path of app.ini. No owner's name can start with a dot.
const signpost = ".guard-forge"

// Signpost returns the file by which Enter finds the instance. Nothing in a repository of Forgejo 16 names it.
func (i *Instance) Signpost() string { return filepath.Join(i.Root, signpost) }

// Enter returns the guarded instance that has a repository in dir, or nil if there is none.
// It assumes the repository's owner first, since the signpost and all that it leads to are that user's to write.
func Enter(dir string, env git.Env) (*Instance, Repository, error) {
	owner := filepath.Dir(dir)
	path := filepath.Join(filepath.Dir(owner), signpost)
	name, isGit := strings.CutSuffix(filepath.Base(dir), ".git")
	if !isGit || missing(path) {
		return nil, Repository{}, nil
	}
	if err := assumeOwnerOf(dir); err != nil {
		return nil, Repository{}, err
	}
	appINI, err := os.ReadFile(path)
	if err != nil {
		return nil, Repository{}, fmt.Errorf("cannot find the forge: %w", err)
	}
	instance, err := Find(strings.TrimSuffix(string(appINI), "\n"), env)
	return instance, Repository{Name: filepath.Base(owner) + "/" + name, Dir: dir}, err
}
