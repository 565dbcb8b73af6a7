package install

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"guard.example/guard/install/internal/gitconfig"
	"guard.example/guard/install/internal/hookdir"
	"guard.example/guard/install/internal/repos"
	"guard.example/guard/install/internal/verify"
	"guard.example/guard/internal/forge"
	"guard.example/guard/internal/fsplan"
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
	binary, err := c.binary(shim.Clone)
	if err != nil {
		return nil, err
	}
	if server, err := c.isServer(ctx); err != nil {
		return nil, err
	} else if server {
		return nil, fmt.Errorf("%s is a server's repository, which is guarded as a server; run %s",
			c.Repo.CommonDir, serverCommand(c.Repo.CommonDir))
	}
	b, err := c.newChange(ctx)
	if err != nil {
		return nil, err
	}
	b.install(ctx, binary)
	if err := c.noteTracked(ctx, b); err != nil {
		return nil, err
	}
	return c.planRepos(b.change.Subject, []repoChange{b}, binary, func(ctx context.Context) (Coverage, error) {
		// A server's refusal sends its reader here, and a remote that was unguarded last week may be that server.
		lease.AskAgain(state.In(c.Repo.CommonDir))
		return c.Verify(ctx)
	})
}

// noteTracked warns of a shim that takes the place of a committed hook, which git will show as an edit.
func (c Clone) noteTracked(ctx context.Context, b repoChange) error {
	for _, step := range b.Replacements() {
		if step.Action != fsplan.Update || !hookdir.IsShim(step.After) || !b.inWorkTree(step.Path) {
			continue
		}
		tracked, err := c.Git.In(filepath.Dir(step.Path)).Run(ctx, "ls-files", "--", filepath.Base(step.Path))
		if err != nil {
			return err
		}
		if tracked != "" {
			b.Note(fmt.Sprintf("%s is tracked: do not commit guard's version. With git %s or newer, guard leaves it alone",
				step.Path, git.ConfigHooks))
		}
	}
	return nil
}

// Uninstall plans to take back what Install did.
func (c Clone) Uninstall(ctx context.Context) (*Plan, error) {
	if instance := c.guardedForge(c.Repo.CommonDir); instance != nil {
		return nil, belongsToForge(c.Repo.CommonDir, instance)
	}
	b, err := c.newChange(ctx)
	if err != nil {
		return nil, err
	}
	if gitconfig.HasHook(c.Repo.Config.In(git.GlobalScope), shim.PrePush) {
		b.Note("the global install still guards this clone")
	}
	return c.planRepos(b.change.Subject, []repoChange{b}, "", nil)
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
func verifyClone(ctx context.Context, repo *git.Repo, repair func(dir string) string) (Coverage, error) {
	trees, err := repos.WorkTrees(ctx, repo)
	if err != nil {
		return nil, err
	}
	var coverage Coverage
	for _, tree := range trees {
		report, err := verify.Repo(ctx, tree, cloneRole(trees), repair(repos.Name(tree)))
		if err != nil {
			return nil, err
		}
		shared, err := verifyShared(ctx, tree, repair(repos.Name(tree)))
		if err != nil {
			return nil, err
		}
		coverage = slices.Concat(coverage, coverageOf(repos.Name(tree), report), shared)
	}
	return coverage, nil
}

func (c Clone) newChange(ctx context.Context) (repoChange, error) {
	if err := checkWorkTree(c.Repo); err != nil {
		return repoChange{}, err
	}
	trees, err := repos.WorkTrees(ctx, c.Repo)
	if err != nil {
		return repoChange{}, err
	}
	return newRepoChange(ctx, c.Repo, cloneRole(trees), trees...)
}

// cloneRole gives pre-receive to a clone whose branches a push can rewrite, which no other hook would judge: one with
// no work tree, as many servers are made by git clone --bare, and one that lets a push move the branch checked out.
func cloneRole(trees []*git.Repo) shim.Role {
	deny := trees[0].Config.In(git.LocalScope).Value("receive.denycurrentbranch")
	if !slices.ContainsFunc(trees, func(tree *git.Repo) bool { return tree.WorkTree != "" }) ||
		slices.Contains([]string{"updateinstead", "ignore", "warn", "false"}, strings.ToLower(deny)) {
		return shim.ReceivingClone
	}
	return shim.Clone
}

// isServer reports whether the repository is one that people only push to, which needs a server's settings and rules.
// git does not record that, so a bare repository counts as one unless it looks like a clone.
func (c Clone) isServer(ctx context.Context) (bool, error) {
	repo := c.Repo
	if instance := c.guardedForge(repo.CommonDir); instance != nil {
		return false, belongsToForge(repo.CommonDir, instance)
	}
	if forge.Holds(repo.CommonDir) {
		return false, forge.ErrCopied
	}
	if readRecord(state.In(repo.CommonDir)).Role == shim.Server {
		return true, nil
	}
	// A directory named .git is a clone's even if it is bare, until --server has taken it.
	if repo.WorkTree != "" || !repo.Bare() || filepath.Base(repo.CommonDir) == ".git" {
		return false, nil
	}
	trees, err := repo.WorkTreePaths(ctx)
	if err != nil {
		return false, err
	}
	return expectsPushes(repo) || len(trees) == 1 && len(repo.Config.In(git.LocalScope).Remotes()) == 0, nil
}

// expectsPushes is [git.Repo.ExpectsPushes], and also counts a pre-receive that is not guard's.
func expectsPushes(repo *git.Repo) bool {
	f, _ := fsplan.Read(filepath.Join(repo.CommonDir, "hooks", "pre-receive")) // Whoever installs reports a hook that cannot be read.
	return repo.ExpectsPushes() || f.Exists && !hookdir.IsShim(f)
}
