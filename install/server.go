package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"guard.example/guard/install/internal/hookdir"
	"guard.example/guard/install/internal/repos"
	"guard.example/guard/install/internal/verify"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/lease"
	"guard.example/guard/internal/shim"
	"guard.example/guard/internal/state"
	"guard.example/guard/internal/text"
)

// Server is a bare repository that people push to, or a tree of them.
type Server struct {
	Host
	Path string
}

// Install plans the hooks and settings of every repository.
func (s Server) Install(ctx context.Context) (*Plan, error) {
	binary, err := s.binary(shim.Server)
	if err != nil {
		return nil, err
	}
	return s.plan(ctx, binary, s.Verify, func(b repoChange) {
		b.checkRunnable(ctx, binary)
		b.becomeServer()
		b.install(binary)
		if hasDispatcher(filepath.Join(b.base(), "hooks")) {
			b.Note("a forge serves this; guard install --forge with its app.ini also covers the repositories that it makes later")
		}
	})
}

// Uninstall plans to take back what Install did.
func (s Server) Uninstall(ctx context.Context) (*Plan, error) {
	return s.plan(ctx, "", nil, func(repoChange) {})
}

func (s Server) plan(ctx context.Context, binary string, confirm confirmation, declare func(repoChange)) (*Plan, error) {
	root, dirs, opener, err := s.find(ctx)
	if err != nil {
		return nil, err
	}
	builders := make([]repoChange, len(dirs))
	err = s.each(ctx, len(dirs), func(i int) error {
		repo, err := opener.Open(ctx, dirs[i])
		if err == nil {
			builders[i], err = newRepoChange(ctx, repo, shim.Server, repo)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", dirs[i], err)
		}
		builders[i].leaveToFirstTree(root)
		declare(builders[i])
		return nil
	})
	if err != nil {
		return nil, err
	}
	return s.planRepos(root, builders, binary, confirm)
}

// Verify tries the hooks of every repository.
func (s Server) Verify(ctx context.Context) (Coverage, error) {
	_, dirs, opener, err := s.find(ctx)
	if err != nil {
		return nil, err
	}
	return s.verifyEach(ctx, dirs, func(dir string) (Coverage, error) {
		repo, err := opener.Open(ctx, dir)
		if err != nil {
			return nil, err
		}
		report, err := verify.Repo(ctx, repo, shim.Server, serverCommand(dir))
		if err != nil {
			return nil, err
		}
		shared, err := verifyShared(ctx, repo, serverCommand(dir))
		return append(coverageOf(dir, report), shared...), err
	})
}

// find returns the server's real path, and the bare repositories at or under it.
func (s Server) find(ctx context.Context) (root string, dirs []string, opener repos.Opener, err error) {
	opener.Git = s.Git
	if opener.Release, err = s.Git.Version(ctx); err != nil {
		return "", nil, opener, err
	}
	if root, err = repos.RealDir(s.Path); err != nil {
		return "", nil, opener, err
	}
	dirs, err = repos.Find(ctx, root)
	dirs = slices.DeleteFunc(dirs, func(dir string) bool { return filepath.Base(dir) == ".git" })
	if err == nil && len(dirs) == 0 {
		err = errors.New("there is no bare repository in " + root)
	}
	for _, dir := range dirs {
		err = cmp.Or(err, s.leaveToForge(dir))
	}
	return root, dirs, opener, err
}

func serverCommand(dir string) string { return "guard install --server " + text.Quote(dir) }

// becomeServer takes a clone's hooks out of a bare repository, unless somebody works in it.
func (b *changeBuilder) becomeServer() {
	if b.had.Role != shim.Clone || len(b.Names(filepath.Join(b.base(), "worktrees"))) > 0 {
		return
	}
	for _, dir := range b.had.Hooks {
		hookdir.Dir{Plan: b.Plan, Path: dir, Role: shim.Clone}.Withdraw()
	}
	b.had.Role = shim.Server
	b.Note("a server's hooks replace those of a clone in " + b.change.Subject)
}

// Remote is a server as one of its clones can see it. It can be verified, and only its admin can install.
type Remote struct {
	Repo *git.Repo
	Name string
}

// Verify pushes a probe to every push URL of the remote. A forge lets even a reader send one.
//
// If guard answers at all of them, the clone forgets which remotes it had found unguarded. It would otherwise go on
// treating this one as unguarded for up to a week.
func (r Remote) Verify(ctx context.Context) (Coverage, error) {
	report, err := verify.Remote(ctx, r.Repo, r.Name)
	coverage := coverageOf(git.Redact(r.Name), report)
	if err == nil && len(coverage.Gaps()) == 0 {
		lease.AskAgain(state.In(r.Repo.CommonDir))
	}
	return coverage, err
}
