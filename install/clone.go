package install

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/text"
)

// Clone is the repository that a developer works in, with all its work trees.
type Clone struct {
	Host
	Repo *git.Repo
}

// Install plans the clone's hooks and settings.
func (c Clone) Install(ctx context.Context) (*Plan, error) {
	binary, err := c.binary(cloneRole)
	if err != nil {
		return nil, err
	}
	s, err := c.site(ctx)
	if err != nil {
		return nil, err
	}
	d := s.draft()
	s.install(d, binary)
	plan, err := c.plan(s, d, binary)
	if err == nil {
		plan.confirm = c.Verify
	}
	return plan, err
}

// Uninstall plans to take back what Install did.
func (c Clone) Uninstall(ctx context.Context) (*Plan, error) {
	s, err := c.site(ctx)
	if err != nil {
		return nil, err
	}
	d := s.draft()
	for _, setting := range c.Repo.Config {
		if setting.Scope == globalScope && setting.Key == hookKey(cloneRole.hooks()[0], "event") {
			d.note("the global install still guards this clone")
			break
		}
	}
	return c.plan(s, d, "")
}

func (c Clone) plan(s site, d *draft, binary string) (*Plan, error) {
	plan, err := c.planSites(s.name, []*draft{d}, binary)
	if err != nil {
		return nil, err
	}
	for _, step := range d.steps {
		if s.inWorkTree(step.Path) && !within(step.Path, plan.WorkTree...) {
			plan.WorkTree = append(plan.WorkTree, step.Path)
		}
	}
	return plan, nil
}

// Verify tries the hooks in every work tree.
func (c Clone) Verify(ctx context.Context) (Coverage, error) {
	return verifyClone(ctx, c.Repo, func(string) string { return "guard install" })
}

// verifyClone checks every work tree of a clone. repair returns the command that installs guard for one of them.
func verifyClone(ctx context.Context, repo *git.Repo, repair func(place string) string) (Coverage, error) {
	views, err := workTrees(ctx, repo)
	if err != nil {
		return nil, err
	}
	var coverage Coverage
	for _, view := range views {
		checks, err := examine(ctx, view, cloneRole, repair(place(view)))
		if err != nil {
			return nil, err
		}
		coverage = append(coverage, checks...)
	}
	return coverage, nil
}

func (c Clone) site(ctx context.Context) (site, error) {
	views, err := workTrees(ctx, c.Repo)
	if err != nil {
		return site{}, err
	}
	s := site{name: place(views[0]), role: cloneRole, repo: c.Repo}
	for _, view := range views {
		folder, err := hooksFolder(ctx, view)
		if err != nil {
			return site{}, err
		}
		s.hookFolders = with(s.hookFolders, folder)
		if view.WorkTree != "" {
			s.workTrees = append(s.workTrees, view.WorkTree)
		}
	}
	return s, nil
}

// workTrees opens the repository from the top of each of its work trees, the main one first. Each can have its own
// config and its own hooks folder.
func workTrees(ctx context.Context, repo *git.Repo) ([]*git.Repo, error) {
	paths, err := repo.WorkTreePaths(ctx)
	if err != nil {
		return nil, err
	}
	var views []*git.Repo
	for i, path := range paths {
		g := repo.In(path)
		if i == 0 && repo.GitDir == repo.CommonDir {
			// git lists the git directory in place of a work tree that is not its parent, as a submodule's is not.
			g = repo.In(place(repo)).With("GIT_DIR=" + repo.GitDir)
		} else if _, err := os.Stat(filepath.Join(path, ".git")); i > 0 && err != nil {
			continue // Its folder is gone, or on a disk that is not mounted.
		}
		view, err := git.Open(ctx, g)
		if err != nil {
			return nil, fmt.Errorf("cannot open the work tree %s: %w\nif it or its repository has moved, run git worktree repair", text.Quote(path), err)
		}
		// A copied repository still lists the work trees of the original.
		if view.CommonDir == repo.CommonDir {
			views = append(views, view)
		}
	}
	return views, nil
}

// place returns the folder by which people know a repository.
func place(repo *git.Repo) string {
	if repo.WorkTree != "" {
		return repo.WorkTree
	}
	return repo.CommonDir
}

// hooksFolder returns the real path of the folder in which git looks for hooks.
func hooksFolder(ctx context.Context, repo *git.Repo) (string, error) {
	if len(repo.Config.Values("core.hookspath")) == 0 {
		return resolve(filepath.Join(repo.CommonDir, "hooks")), nil
	}
	folder, err := repo.Run(ctx, "rev-parse", "--path-format=absolute", "--git-path", "hooks")
	return resolve(folder), err
}
