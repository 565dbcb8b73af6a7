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

func signpostAbove(dir string) string { return filepath.Join(dir, "..", "..", signpost) }

// Holds reports whether dir is a repository of a guarded forge.
func Holds(dir string) bool {
	_, err := os.Stat(signpostAbove(dir))
	return err == nil && filepath.Ext(dir) == ".git"
}

// Enter returns the instance that Holds a repository. It assumes the repository's owner first, since the signpost
// and all that it leads to are that user's to write.
func Enter(dir string, env git.Env) (*Instance, Repository, error) {
	if err := assumeOwnerOf(dir); err != nil {
		return nil, Repository{}, err
	}
	appINI, err := os.ReadFile(signpostAbove(dir))
	if err != nil {
		return nil, Repository{}, fmt.Errorf("cannot find the forge: %w", err)
	}
	instance, err := Find(strings.TrimSuffix(string(appINI), "\n"), env)
	return instance, repositoryIn(dir), err
}
