package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"guard.example/guard/internal/git"
)

// Server is a bare repository that people push to, or a tree of them.
type Server struct {
	Host
	Path string
}

// Install plans the hooks and settings of every repository.
func (s Server) Install(ctx context.Context) (*Plan, error) {
	binary, err := s.binary(serverRole)
	if err != nil {
		return nil, err
	}
	plan, err := s.plan(ctx, binary, func(at site, d *draft) {
		d.becomeServer()
		at.install(d, binary)
	})
	if err == nil {
		plan.confirm = s.Verify
	}
	return plan, err
}

// Uninstall plans to take back what Install did.
func (s Server) Uninstall(ctx context.Context) (*Plan, error) {
	return s.plan(ctx, "", func(site, *draft) {})
}

func (s Server) plan(ctx context.Context, binary string, declare func(site, *draft)) (*Plan, error) {
	t, err := s.survey(ctx)
	if err != nil {
		return nil, err
	}
	drafts := make([]*draft, len(t.repositories))
	err = s.each(ctx, len(drafts), func(i int) error {
		at, err := t.site(ctx, t.repositories[i])
		if err != nil {
			return fmt.Errorf("%s: %w", t.repositories[i], err)
		}
		// Whoever pushes may lack the admin's global core.hooksPath, and then gets the usual folder.
		if len(at.repo.Config.In(git.LocalScope).Values(hooksPathKey)) == 0 {
			at.hookFolders = with(at.hookFolders, resolve(filepath.Join(at.name, "hooks")))
		}
		drafts[i] = at.draft()
		declare(at, drafts[i])
		return nil
	})
	if err != nil {
		return nil, err
	}
	return s.planSites(t.root, drafts, binary)
}

// Verify tries the hooks of every repository.
func (s Server) Verify(ctx context.Context) (Coverage, error) {
	t, err := s.survey(ctx)
	if err != nil {
		return nil, err
	}
	return s.verifyEach(ctx, t.repositories, func(dir string) (Coverage, error) {
		repo, err := t.open(ctx, dir)
		if err != nil {
			return nil, err
		}
		return examine(ctx, repo, serverRole, serverCommand(dir))
	})
}

func (s Server) survey(ctx context.Context) (tree, error) {
	t, err := surveyTree(ctx, s.Git, s.Path)
	if err == nil && len(t.repositories) == 0 {
		err = errors.New("there is no bare repository in " + t.root)
	}
	return t, err
}

// tree is a folder of bare repositories, and the git that serves them.
type tree struct {
	root         string
	repositories []string
	git          git.Git
	release      git.Version
}

func surveyTree(ctx context.Context, g git.Git, path string) (t tree, err error) {
	t.git = g
	if t.release, err = g.Version(ctx); err != nil {
		return t, err
	}
	if t.root, err = existingFolder(path); err != nil {
		return t, err
	}
	t.repositories, err = findRepositories(ctx, t.root)
	t.repositories = slices.DeleteFunc(t.repositories, func(dir string) bool { return filepath.Base(dir) == ".git" })
	return t, err
}

// open is git.Open in one process where that takes three. Under root, git runs as the repository's owner: that is who
// has to be able to run the hooks, and whoever can write them must not get to run them as root.
func (t tree) open(ctx context.Context, dir string) (*git.Repo, error) {
	folder, err := readFile(dir)
	if err != nil {
		return nil, err
	}
	g := t.git.In(dir).With("GIT_DIR="+dir).AsOwner(folder.owner.uid, folder.owner.gid)
	config, err := g.ReadConfig(ctx)
	hash := cmp.Or(git.Hash(config.Value("extensions.objectformat")), git.SHA1)
	return &git.Repo{Git: g, GitDir: dir, CommonDir: dir, Hash: hash, Release: t.release, Config: config}, err
}

func (t tree) site(ctx context.Context, dir string) (site, error) {
	repo, err := t.open(ctx, dir)
	if err != nil {
		return site{}, err
	}
	folder, err := hooksFolder(ctx, repo)
	return site{name: dir, role: serverRole, repo: repo, hookFolders: []string{folder}}, err
}
