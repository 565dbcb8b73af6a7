package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"guard.example/guard/internal/action"
	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/fspath"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/prune"
	"guard.example/guard/internal/snapshot"
	"guard.example/guard/internal/text"
	"guard.example/guard/internal/worktree"
)

func (p Process) worktreeRemove() action.Command {
	return action.Command{
		Name: "worktree remove", Synopsis: "PATH...",
		Short: "Remove work trees, unless work would be lost with them",
		Long: `Remove linked work trees. One stays if it has uncommitted work, however git is
told to hide it; if its detached HEAD has no proof; if a repository inside it has
work of its own; or if it is locked or in the middle of a rebase or a merge.
Its branch always stays.

Small ignored files go into a snapshot first. Ignored directories and large
ignored files are named with their size, and are lost.`,
		Example: "  guard worktree remove ../fix-login --dry-run\n  guard worktree remove ../fix-login",
		Danger:  action.Destructive,
		New:     func(c *action.Call) action.Request { return &worktreeRequest{session: p.session(c)} },
	}
}

func (p Process) worktreePrune() action.Command {
	return action.Command{
		Name:  "worktree prune",
		Short: "Remove the work trees whose branches have landed",
		Long: `Remove each linked work tree whose branch has moved since it was created, and is
contained in the default branch. It skips those that guard worktree remove would
refuse, the current one, and those of long-lived branches. The branches stay:
guard prune deletes them.

Small ignored files go into a snapshot first. Ignored directories and large
ignored files are named with their size, and are lost.`,
		Example: "  guard worktree prune --dry-run\n  guard worktree prune",
		Danger:  action.Destructive,
		New:     func(c *action.Call) action.Request { return &worktreeRequest{session: p.session(c), pruning: true} },
	}
}

type worktreeRequest struct {
	*session
	pruning bool
	paths   []string
}

func (r *worktreeRequest) Params() []action.Param {
	if r.pruning {
		return nil
	}
	return []action.Param{{Name: "paths", Positional: true, Required: true, Strings: &r.paths, Complete: r.linkedPaths}}
}

func (r *worktreeRequest) linkedPaths(ctx context.Context, _ []string) (paths []string) {
	repo, err := r.open(ctx)
	if err != nil {
		return nil
	}
	trees, _ := repo.WorkTrees() // A completion has no way to complain.
	for _, tree := range trees {
		if tree.Linked() {
			paths = append(paths, tree.Path)
		}
	}
	return paths
}

func (r *worktreeRequest) Plan(ctx context.Context) (action.Plan, error) {
	g, err := r.gate(ctx, audit.WorkTree)
	if err != nil {
		return action.Plan{}, err
	}
	trees, err := r.trees(g.Repo)
	if err != nil {
		return action.Plan{}, err
	}
	store, err := snapshot.Open(r.Git)
	if err != nil {
		return action.Plan{}, err
	}
	remover := worktree.Remover{Gate: g, Snapshots: store, Pruning: r.pruning}
	stop := r.during("Looking at " + countTrees(len(trees)))
	planned, err := remover.Plan(ctx, trees)
	stop()
	if err != nil {
		return action.Plan{}, err
	}
	var noted notes
	if r.pruning && len(planned.Removed)+len(planned.Skipped) < len(trees) {
		noted = prune.ShallowNotes(ctx, g.Repo)
	}
	plan := action.Plan{
		Effect: action.Effect{Would: "would_delete", Did: "deleted"}, Target: g.Repo.CommonDir, Operator: string(g.Operator),
		Scope: newRemovedTrees(planned), Aside: newSkippedTrees(planned, noted),
		Apply: func(ctx context.Context) (action.Report, error) {
			defer r.during("Removing " + countTrees(len(planned.Removed)))()
			done, err := remover.Apply(ctx, planned)
			return worktreeReport{newRemovedTrees(done), newSkippedTrees(done, noted), r.pruning}, r.outcome(done, err)
		},
	}
	if n := len(planned.Removed); n > 0 {
		plan.Question = "Remove " + countTrees(n) + "?"
	}
	return plan, nil
}

func countTrees(n int) string { return text.Count(n, "work tree", "work trees") }

// trees returns the work trees that the paths name or, when pruning, all the linked ones.
func (r *worktreeRequest) trees(repo *git.Repo) (named []git.WorkTree, _ error) {
	all, err := repo.WorkTrees()
	if err != nil || r.pruning {
		return slices.DeleteFunc(all, func(tree git.WorkTree) bool { return !tree.Linked() }), err
	}
	for _, path := range r.paths {
		from := path
		if !filepath.IsAbs(path) {
			from = cmp.Or(r.Git.Dir, ".") + "/" + path // filepath.Join would cancel a link against the .. after it.
		}
		i := slices.IndexFunc(all, func(tree git.WorkTree) bool { return samePlace(from, tree.Path) })
		if i < 0 {
			return nil, noWorkTree(all, path)
		}
		if !slices.Contains(named, all[i]) {
			named = append(named, all[i])
		}
	}
	return named, nil
}

// noWorkTree does not guess as git does, which takes the end of a path for the whole. It names what git would take.
func noWorkTree(all []git.WorkTree, path string) error {
	advice := "git worktree list names them"
	alike := slices.DeleteFunc(all, func(tree git.WorkTree) bool { return !tree.Linked() || !strings.HasSuffix(tree.Path, "/"+path) })
	if len(alike) == 1 {
		advice = "did you mean " + text.Quote(alike[0].Path) + "?"
	}
	return action.Usage.Fail(text.Escape(text.Quote(path) + " is no work tree of this repository; " + advice))
}

// samePlace reports whether two paths name one directory, which may be missing.
func samePlace(a, b string) bool {
	if fspath.Exists(a) || fspath.Exists(b) {
		return fspath.Same(a, b)
	}
	dirA, nameA := filepath.Split(strings.TrimRight(a, "/"))
	dirB, nameB := filepath.Split(strings.TrimRight(b, "/"))
	return nameA == nameB && nameA != "" && samePlace(dirA, dirB)
}

// outcome fails for each named work tree that stays. Pruning fails only where it could not act.
func (r *worktreeRequest) outcome(done worktree.Result, failure error) error {
	var lines []string
	code := action.Busy
	for _, skip := range slices.Concat(done.Skipped, done.Undecided) {
		switch {
		case skip.Code == worktree.Busy:
			lines = append(lines, fmt.Sprintf("cannot remove %s: %s", skip.Path, skip.Reason))
		case r.pruning, skip.Code == worktree.Failed:
		case skip.Code == worktree.Undecided:
			code = action.Failed
			lines = append(lines, fmt.Sprintf("cannot decide on %s: %s", skip.Path, skip.Reason))
		default:
			code = action.Refused
			lines = append(lines, fmt.Sprintf("refused to remove %s: %s", skip.Path, skip.Reason))
		}
	}
	switch message := strings.Join(lines, "\n"); {
	case message == "":
		return failure
	case failure != nil:
		return errors.Join(errors.New(message), failure)
	default:
		return code.Fail(message)
	}
}
