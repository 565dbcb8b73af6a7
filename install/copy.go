package install

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"guard.example/guard/install/internal/gitconfig"
	"guard.example/guard/install/internal/hookdir"
	"guard.example/guard/install/internal/record"
	"guard.example/guard/install/internal/repos"
	"guard.example/guard/install/internal/verify"
	"guard.example/guard/internal/fspath"
	"guard.example/guard/internal/fsplan"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/shim"
	"guard.example/guard/internal/state"
)

// A copy of a repository, a home or a forge brings along the original's record, config and links, with whatever
// absolute paths they hold. Nothing that the original has is the copy's to write.

// inOriginal reports whether a real path lies in the tree from which the install in base was copied.
func inOriginal(base, path string) bool {
	here := state.In(base).Path(shim.RecordFile)
	for original, own := range fspath.Counterparts(here, path) {
		originalBase := filepath.Dir(filepath.Dir(original))
		if fspath.Same(originalBase, base) {
			continue
		}
		// The copy has such a place too, or else the place is part of the original repository.
		installed := readRecord(state.In(originalBase))
		if fspath.Distinct(own, path) || fspath.Within(path, originalBase) ||
			installed.Role == shim.Clone && slices.Contains(installed.Hooks, path) {
			return true
		}
	}
	return false
}

func leftAlone(path string) string {
	return "guard leaves " + path + " alone: it belongs to another install, such as one that this was copied from"
}

// isForeign reports whether a place that the record or the config names is another install's.
func (b *changeBuilder) isForeign(place string) bool {
	place = fspath.Resolve(place)
	return !fspath.Within(place, b.own...) && (fspath.Within(place, b.foreign...) || inOriginal(b.base(), place))
}

// ownSteps drops the steps in places that are another install's.
func (b *changeBuilder) ownSteps(steps []fsplan.Step) []fsplan.Step {
	if fspath.Within(b.base(), b.foreign...) {
		b.Notes = []string{leftAlone(b.base())}
		return nil
	}
	foreign := slices.Clone(b.foreign)
	for _, place := range with(b.had.Hooks, slices.Concat(b.had.Configs, b.wants.Hooks, b.wants.Configs)...) {
		if place = fspath.Resolve(place); b.isForeign(place) {
			b.Note(leftAlone(place))
			foreign = append(foreign, place, place+hookdir.ChainedSuffix)
		}
	}
	if len(foreign) == 0 {
		return steps
	}
	return slices.DeleteFunc(steps, func(step fsplan.Step) bool {
		path := filepath.Join(fspath.Resolve(filepath.Dir(step.Path)), filepath.Base(step.Path))
		return !fspath.Within(path, b.own...) && fspath.Within(path, foreign...)
	})
}

// confine forgets what the record lists outside the repository and its work trees. A copy still lists the linked work
// trees of the original, wherever they are.
func (b repoChange) confine() {
	b.own = with(b.own, b.workTrees...)
	outside := func(path string) bool { return !fspath.Within(path, b.own...) }
	b.had.Hooks = slices.DeleteFunc(b.had.Hooks, outside)
	b.had.Made = slices.DeleteFunc(b.had.Made, outside)
	b.had.Configs = with(slices.DeleteFunc(b.had.Configs, outside), fspath.Resolve(filepath.Join(b.repo.CommonDir, "config")))
}

// checkSharedDir fails the plan rather than make a hooks directory where the repository used to be.
func (b repoChange) checkSharedDir(dir string) {
	if len(b.repo.Config.In(git.LocalScope).Values(gitconfig.HooksPathKey)) > 0 && !fspath.Exists(filepath.Dir(dir)) {
		b.Fail(fmt.Errorf("core.hooksPath in %s names %s, and there is no %s; if the repository has moved, correct that setting",
			b.change.Subject, dir, filepath.Dir(dir)))
	}
}

// readRecord returns the record in a directory. Whoever installs there reports one that cannot be read.
func readRecord(home state.Dir) record.Record {
	f, _ := fsplan.Read(home.Path(shim.RecordFile))
	r, _ := record.Decode(f.Data, filepath.Dir(string(home)))
	return r
}

// needsShared reports whether a repository that once asked for a shared directory still does. The copy of such a
// directory lists the repositories of the original.
func needsShared(commonDir, dir string) bool {
	r := readRecord(state.In(commonDir))
	return fspath.Exists(commonDir) && (r.Empty() || slices.Contains(r.Shared, dir))
}

// verifyShared finds a repository that takes its shims from a shared directory which does not know of it. They would
// leave with the last repository that it does know of.
func verifyShared(ctx context.Context, repo *git.Repo, repair string) (Coverage, error) {
	installed := readRecord(state.In(repo.CommonDir))
	if len(installed.Hooks)+len(installed.Shared) == 0 {
		return nil, nil
	}
	dir, err := repos.HooksDir(ctx, repo)
	if err != nil || fspath.Within(dir, repo.CommonDir, repos.Name(repo)) || slices.Contains(installed.Hooks, dir) ||
		!(hookdir.Dir{Plan: fsplan.New(), Path: dir}).HoldsShim() {
		return nil, err
	}
	served := slices.Contains(readRecord(state.Dir(filepath.Join(dir, hookdir.RecordDir))).Serves, repo.CommonDir)
	if slices.Contains(installed.Shared, dir) && (served || inOriginal(repo.CommonDir, dir)) {
		return nil, nil
	}
	return gapIn(repos.Name(repo), verify.Repository, "the hooks in "+dir+" were installed for another repository", repair), nil
}

func gapIn(subject string, aspect Aspect, problem, repair string) Coverage {
	return Coverage{{Subject: subject, Aspect: aspect, Gap: &Gap{Problem: problem, Repair: repair}}}
}

// checkWorkTree fails in the copy of a linked work tree, whose .git file leads to the original's repository.
func checkWorkTree(repo *git.Repo) error {
	if repo.GitDir == repo.CommonDir || repo.WorkTree == "" {
		return nil
	}
	f, err := fsplan.Read(filepath.Join(repo.GitDir, "gitdir"))
	registered := fspath.Abs(repo.GitDir, strings.TrimSuffix(f.Data, "\n"))
	here := filepath.Join(repo.WorkTree, ".git")
	if f.Exists && fspath.Distinct(registered, here) {
		return fmt.Errorf("%s is a copy of the work tree %s, and git still takes it for part of %s; "+
			"run guard in the repository that you mean", repo.WorkTree, filepath.Dir(registered), repo.CommonDir)
	}
	return err
}

// leaveToFirstTree leaves a repository that a link leads to, outside the server's root, to the tree that installed it.
// A copy of that tree has the same link.
func (b *changeBuilder) leaveToFirstTree(root string) {
	b.wants.Serves = slices.DeleteFunc(slices.Clone(b.had.Serves), func(tree string) bool { return !fspath.Exists(tree) })
	switch related := func(tree string) bool { return fspath.Within(tree, root) || fspath.Within(root, tree) }; {
	case fspath.Within(b.base(), root):
	case len(b.wants.Serves) == 0:
		b.wants.Serves = []string{root}
	case !slices.ContainsFunc(b.wants.Serves, related):
		b.foreign = []string{b.base()}
	}
}
