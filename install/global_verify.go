package install

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/shim"
	"guard.example/guard/internal/text"
)

// Verify tries the hooks in a new clone, and in every clone under the folder if there is one.
func (g Global) Verify(ctx context.Context) (Coverage, error) {
	folder, err := g.folder()
	if err != nil {
		return nil, err
	}
	future, err := g.verifyFuture(ctx, folder)
	if err != nil || folder == everywhere {
		return future, err
	}
	dirs, err := findRepositories(ctx, folder)
	if err != nil {
		return nil, err
	}
	dirs = slices.DeleteFunc(dirs, func(dir string) bool { return filepath.Base(dir) != ".git" || !within(dir, folder) })
	var tried sync.Map
	present, err := g.verifyEach(ctx, dirs, func(dir string) (Coverage, error) {
		repo, err := git.Open(ctx, g.Git.In(filepath.Dir(dir)))
		if err != nil {
			if f, _ := readFile(dir); !f.mode.IsDir() {
				return nil, nil // What is left of a pruned work tree holds no refs.
			}
			return nil, err
		}
		// Each of a clone's work trees may be found, and verifyClone tries them all.
		if _, again := tried.LoadOrStore(repo.CommonDir, true); again {
			return nil, nil
		}
		return verifyClone(ctx, repo, func(place string) string {
			if len(future.Gaps()) > 0 {
				return g.command(folder)
			}
			return "cd " + text.Quote(place) + " && guard install"
		})
	})
	return append(future, present...), err
}

// verifyFuture makes a repository for a moment, in the folder itself: only there does its condition hold.
func (g Global) verifyFuture(ctx context.Context, folder string) (Coverage, error) {
	parent, subject := folder, "new clones under "+folder
	if folder == everywhere {
		parent, subject = "", "new clones"
	}
	scratch, err := os.MkdirTemp(parent, ".guard-verify-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	if _, err := g.Git.In(scratch).Run(ctx, "init", "--quiet"); err != nil {
		return nil, err
	}
	repo, err := git.Open(ctx, g.Git.In(scratch))
	if err != nil {
		return nil, err
	}
	repair := g.command(folder)
	if !repo.Release.AtLeast(git.ConfigHooks) {
		repair = fmt.Sprintf("upgrade git to %s or newer and run %s, or run guard install in each clone", git.ConfigHooks, repair)
	}
	if folder == everywhere {
		// The temporary folder may itself lie under a folder that has an install of its own.
		seen, err := g.userConfig(ctx)
		if err != nil {
			return nil, err
		}
		if hasConfigHook(repo.Config, shim.PrePush) && !hasConfigHook(seen, shim.PrePush) {
			gap := &Gap{Problem: "guard is installed only for some folders", Repair: repair}
			return Coverage{{Subject: subject, Aspect: repositoryAspect, Gap: gap}}, nil
		}
	}
	coverage, err := examine(ctx, repo, cloneRole, repair)
	for i := range coverage {
		coverage[i].Subject = subject
	}
	return coverage, err
}

func (Global) command(folder string) string {
	if folder == everywhere {
		return "guard install --global"
	}
	return "guard install --global " + text.Quote(folder)
}
