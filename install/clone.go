package install

import (
	"context"
	"fmt"
	"path/filepath"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/lease"
	"guard.example/guard/internal/shim"
	"guard.example/guard/internal/state"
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
	if server, err := c.isServer(ctx); err != nil {
		return nil, err
	} else if server {
		return nil, fmt.Errorf("%s is a server's repository, which is guarded as a server; run %s", c.Repo.CommonDir, serverCommand(c.Repo.CommonDir))
	}
	s, err := c.site(ctx)
	if err != nil {
		return nil, err
	}
	d := s.draft()
	s.install(d, binary)
	if len(s.workTrees) == 0 && len(d.steps) > 0 {
		d.note("pushes into this bare clone are not guarded. If people push to it, run " + serverCommand(c.Repo.CommonDir))
	}
	if err := c.noteTracked(ctx, s, d); err != nil {
		return nil, err
	}
	plan, err := c.plan(s, d, binary)
	if err == nil {
		plan.confirm = func(ctx context.Context) (Coverage, error) {
			// A server's refusal sends its reader here, and a remote that was unguarded last week may be that server.
			lease.AskAgain(state.In(c.Repo.CommonDir))
			return c.Verify(ctx)
		}
	}
	return plan, err
}

// noteTracked warns of a shim that takes the place of a committed hook, which git will show as an edit.
func (c Clone) noteTracked(ctx context.Context, s site, d *draft) error {
	for _, step := range d.steps {
		if step.Action != updateAction || !step.after.isShim() || !s.inWorkTree(step.Path) {
			continue
		}
		tracked, err := c.Git.In(filepath.Dir(step.Path)).Run(ctx, "ls-files", "--", filepath.Base(step.Path))
		if err != nil {
			return err
		}
		if tracked != "" {
			d.note(fmt.Sprintf("%s is tracked: do not commit guard's version. With git %s or newer, guard leaves it alone", step.Path, git.ConfigHooks))
		}
	}
	return nil
}

// Uninstall plans to take back what Install did.
func (c Clone) Uninstall(ctx context.Context) (*Plan, error) {
	s, err := c.site(ctx)
	if err != nil {
		return nil, err
	}
	d := s.draft()
	if hasConfigHook(c.Repo.Config.In(git.GlobalScope), shim.PrePush) {
		d.note("the global install still guards this clone")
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

// Verify tries the hooks in every work tree. In a server's repository it tries a server's.
func (c Clone) Verify(ctx context.Context) (Coverage, error) {
	if server, err := c.isServer(ctx); err != nil {
		return nil, err
	} else if server {
		return Server{Host: c.Host, Path: c.Repo.CommonDir}.Verify(ctx)
	}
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
