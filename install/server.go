package install

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"guard.example/guard/install/internal/hookdir"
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

// Install plans the hooks and settings of every repository, or of none if that would lock the owner of one out.
func (s Server) Install(ctx context.Context) (*Plan, error) {
	binary, err := s.binary(shim.Server)
	if err != nil {
		return nil, err
	}
	tree, builders, err := s.newChanges(ctx)
	if err != nil {
		return nil, err
	}
	lockedOut := make([]Coverage, len(builders))
	err = s.each(ctx, len(builders), func(i int) error {
		b := builders[i]
		lockedOut[i] = b.checkRunnable(ctx, binary)
		b.becomeServer()
		b.install(ctx, binary)
		if hasDispatcher(filepath.Join(b.base(), "hooks")) {
			b.Note("a forge serves this; guard install --forge with its app.ini also covers the repositories that it makes later")
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if gaps := slices.Concat(lockedOut...); len(gaps) > 0 {
		return &Plan{Target: tree.root, Gaps: gaps, host: s.Host}, nil
	}
	return s.plan(tree, builders, binary, s.Verify)
}

// Uninstall plans to take back what Install did.
func (s Server) Uninstall(ctx context.Context) (*Plan, error) {
	tree, builders, err := s.newChanges(ctx)
	if err != nil {
		return nil, err
	}
	return s.plan(tree, builders, "", nil)
}

// newChanges starts the change to every repository.
func (s Server) newChanges(ctx context.Context) (*serverTree, []repoChange, error) {
	tree, err := s.find(ctx)
	if err != nil {
		return nil, nil, err
	}
	builders := make([]repoChange, len(tree.dirs))
	err = s.each(ctx, len(tree.dirs), func(i int) error {
		repo, err := tree.Open(ctx, tree.dirs[i])
		if err == nil {
			builders[i], err = newRepoChange(ctx, repo, shim.Server, repo)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", tree.dirs[i], err)
		}
		builders[i].leaveToFirstTree(tree.root)
		return nil
	})
	return tree, builders, err
}

func (s Server) plan(tree *serverTree, builders []repoChange, binary string, confirm confirmation) (*Plan, error) {
	plan, err := s.planRepos(tree.root, builders, binary, confirm)
	if err != nil {
		return nil, err
	}
	plan.stages = append(plan.stages, tree.notes())
	return plan, nil
}

// Verify tries the hooks of every repository.
func (s Server) Verify(ctx context.Context) (Coverage, error) {
	tree, err := s.find(ctx)
	if err != nil {
		return nil, err
	}
	coverage, err := s.verifyEach(ctx, tree.dirs, func(dir string) (Coverage, error) {
		repo, err := tree.Open(ctx, dir)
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
	return append(coverage, tree.skipped...), err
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
