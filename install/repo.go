package install

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"guard.example/guard/install/internal/gitconfig"
	"guard.example/guard/install/internal/hookdir"
	"guard.example/guard/install/internal/repos"
	"guard.example/guard/internal/fspath"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/shim"
	"guard.example/guard/internal/state"
)

// repoChange is the change to a repository that git has opened, with all that planning needs to know of it.
type repoChange struct {
	*changeBuilder
	repo *git.Repo
	// hookDirs are where git looks for hooks. A relative core.hooksPath names one in each work tree.
	hookDirs, workTrees []string
}

// newRepoChange starts a change that, with nothing declared, uninstalls. trees are the repository as seen from each
// of its work trees, or else the bare repository itself.
func newRepoChange(ctx context.Context, repo *git.Repo, role shim.Role, trees ...*git.Repo) (repoChange, error) {
	configFile := filepath.Join(repo.CommonDir, "config")
	b := repoChange{repo: repo, changeBuilder: newLoggedChange(repos.Name(trees[0]), repo.CommonDir, configFile, role)}
	usual := filepath.Join(repo.CommonDir, "hooks")
	for _, tree := range trees {
		dir, err := repos.HooksDir(ctx, tree)
		if err != nil {
			return b, err
		}
		b.hookDirs = with(b.hookDirs, dir)
		if tree.WorkTree != "" {
			b.workTrees = append(b.workTrees, tree.WorkTree)
		}
	}
	// Whoever pushes may lack the admin's global core.hooksPath, and then gets the usual directory.
	if role == shim.Server && len(repo.Config.In(git.LocalScope).Values(gitconfig.HooksPathKey)) == 0 {
		b.hookDirs = with(b.hookDirs, fspath.Resolve(usual))
	}
	if role == shim.Server && slices.Contains(b.hookDirs, usual) && hasDispatcher(usual) {
		b.had.DropIns = with(b.had.DropIns, hookdir.DropInPath(usual)) // The record may have been lost.
	}
	b.confine()
	own := slices.DeleteFunc(slices.Clone(b.hookDirs), b.shares)
	b.had.Shared = with(b.had.Shared, without(b.hookDirs, own...)...)
	// Whatever .git/hooks links to is among the directories above if git uses it, and in the record if guard ever did.
	b.had.Hooks = slices.DeleteFunc(with(b.had.Hooks, append(own, usual)...), func(dir string) bool { return b.Read(dir).IsLink() })
	return b, nil
}

// inWorkTree reports whether a path is among the files that git tracks or could track.
func (b repoChange) inWorkTree(path string) bool {
	return fspath.Within(path, b.workTrees...) && !fspath.Within(path, b.repo.CommonDir)
}

// shares reports whether other repositories may take their hooks from the directory too.
func (b repoChange) shares(dir string) bool {
	return !fspath.Within(dir, b.repo.CommonDir) && !b.inWorkTree(dir)
}

// install declares the hooks, in the one form that the repository's git runs best, and the settings that they rely on.
func (b repoChange) install(ctx context.Context, binary string) {
	b.repairKeeping(b.repo)
	b.noteSettings(ctx, b.repo)
	settings := gitconfig.Support(b.wants.Role, b.repo.Config)
	if b.repo.Release.AtLeast(git.ConfigHooks) {
		settings = append(settings, b.wantScripts(binary, hookdir.CommandInRepository, b.repo.Config)...)
	} else {
		b.installShims(binary)
	}
	b.wantConfig(filepath.Join(b.repo.CommonDir, "config"), b.repo.Config, settings...)
}

func (b repoChange) installShims(binary string) {
	dirs := b.hookDirs
	if slices.Contains(dirs, os.DevNull) {
		b.Fail(fmt.Errorf("core.hooksPath switches hooks off in %s; unset it, or use git %s or newer", b.change.Subject, git.ConfigHooks))
	}
	// Shims in the usual directory stay, for the day that core.hooksPath is unset again.
	if usual := filepath.Join(b.repo.CommonDir, "hooks"); slices.Contains(b.had.Hooks, usual) && b.hookDir(usual).HoldsShim() {
		dirs = with(dirs, usual)
	}
	for _, dir := range dirs {
		if b.shares(dir) {
			b.checkSharedDir(dir)
			b.wants.Shared = with(b.wants.Shared, dir)
			continue
		}
		if b.role == shim.Server && hasDispatcher(dir) {
			b.wantDropIn(dir, binary) // The forge would write its own pre-receive over a shim.
			continue
		}
		b.wantShims(dir, binary)
		if b.inWorkTree(dir) {
			b.hookDir(dir).Hide()
		}
	}
}

// planRepos finishes the changes to repositories, and then brings the hooks directories that they share into line.
// binary is needed only if a builder wants a shared directory.
func (h Host) planRepos(target string, builders []repoChange, binary string, confirm confirmation) (*Plan, error) {
	var changes, shared []Change
	var dirs, inWorkTree []string
	for _, b := range builders {
		change, err := b.finish()
		if err != nil {
			return nil, err
		}
		changes = append(changes, change)
		dirs = with(dirs, slices.Concat(b.had.Shared, b.wants.Shared)...)
		for _, step := range b.Replacements() {
			if b.inWorkTree(step.Path) && !fspath.Within(step.Path, inWorkTree...) {
				inWorkTree = append(inWorkTree, step.Path)
			}
		}
	}
	for _, dir := range dirs {
		change, err := planShared(dir, builders, binary)
		if err != nil {
			return nil, err
		}
		shared = append(shared, change)
	}
	plan := h.newPlan(target, confirm, changes, shared)
	plan.WorkTree = inWorkTree
	return plan, nil
}

// planShared keeps shims in a shared directory for as long as any repository that asked for them is left.
func planShared(dir string, builders []repoChange, binary string) (Change, error) {
	b := newChange(dir, state.Dir(filepath.Join(dir, hookdir.RecordDir)), builders[0].role)
	var leaving, joining []string
	for _, repository := range builders {
		uses := slices.Contains(slices.Concat(repository.had.Shared, repository.wants.Shared), dir) ||
			slices.Contains(b.had.Serves, repository.base())
		if !uses || len(repository.foreign) > 0 || inOriginal(repository.base(), dir) {
			continue
		}
		leaving = append(leaving, repository.base())
		if slices.Contains(repository.wants.Shared, dir) {
			joining = append(joining, repository.base())
		}
	}
	if len(leaving) == 0 {
		return Change{Subject: dir, Steps: []Step{}, Notes: []string{leftAlone(dir)}}, nil
	}
	others := slices.DeleteFunc(without(b.had.Serves, leaving...), func(commonDir string) bool { return !needsShared(commonDir, dir) })
	b.wants.Serves = with(others, joining...)
	switch {
	case len(joining) > 0:
		b.wantShims(dir, binary)
		b.Note("the hooks in " + dir + " run for every repository that uses that directory")
	case len(others) > 0:
		b.wants.Hooks = b.had.Hooks
		b.Note("guard's hooks stay in " + dir + ", and go on running here, because " + others[0] + " needs them")
	case !b.had.Empty():
		b.Note("guard's hooks leave " + dir + ", and with it every repository that uses that directory")
	}
	return b.finish()
}
