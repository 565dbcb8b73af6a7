package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"guard.example/guard/proof"
)

// This file reads what a work tree has of its own in the git directory. None of it needs the work tree's files.

// The prefixes under which every work tree sees another's own refs.
const mainPrefix, linkedPrefix = "main-worktree/", "worktrees/"

// Linked reports whether the work tree is not the main one.
func (t WorkTree) Linked() bool {
	_, err := os.Lstat(filepath.Join(t.GitDir, "commondir"))
	return err == nil
}

// Ref returns the name that one of the work tree's own refs has in the whole repository, such as worktrees/fix/HEAD.
func (t WorkTree) Ref(own proof.RefName) proof.RefName {
	if t.Linked() {
		return proof.RefName(linkedPrefix+filepath.Base(t.GitDir)+"/") + own
	}
	return mainPrefix + own
}

// SplitWorkTreeRef undoes [WorkTree.Ref]. linked is the name of the work tree, or "" for the main one.
func SplitWorkTreeRef(name proof.RefName) (linked string, own proof.RefName) {
	if rest, found := strings.CutPrefix(string(name), linkedPrefix); found {
		linked, rest, _ = strings.Cut(rest, "/")
		return linked, proof.RefName(rest)
	}
	return "", proof.RefName(strings.TrimPrefix(string(name), mainPrefix))
}

// inGitDir returns a Git that has the work tree's HEAD, refs and index, and no use for its files.
func (g Git) inGitDir(t WorkTree) Git { return g.InWorkTree(WorkTree{t.GitDir, t.GitDir}) }

var ownPrefixes = []string{"refs/worktree/", "refs/bisect/", "refs/rewritten/"}

// IsOwnRef reports whether each work tree has a ref of its own under that name.
func IsOwnRef(name proof.RefName) bool {
	return slices.ContainsFunc(ownPrefixes, func(prefix string) bool { return strings.HasPrefix(string(name), prefix) })
}

// OwnRefs returns a work tree's HEAD and its other refs, named as by [WorkTree.Ref]. An unborn HEAD has no ID.
func (g Git) OwnRefs(ctx context.Context, t WorkTree) (head proof.Ref, others []proof.Ref, err error) {
	g = g.inGitDir(t)
	if head.Target, err = g.SymbolicRef(ctx, Head); err != nil {
		return head, nil, err
	}
	value, err := g.RevParse(ctx, string(Head))
	if err != nil {
		return head, nil, err
	}
	if head.ID, err = proof.ParseID(value); err != nil && head.Target == "" {
		return head, nil, fmt.Errorf("cannot read the HEAD of %s", t.Path)
	}
	head.Name = t.Ref(Head)
	others, err = g.Refs(ctx, ownPrefixes...)
	for i := range others {
		others[i].Name = t.Ref(others[i].Name)
	}
	return head, slices.DeleteFunc(others, func(ref proof.Ref) bool { return ref.Target != "" }), err
}

// UnderWay names the operation that has stopped half way in a work tree, such as a rebase, or returns "".
func (g Git) UnderWay(ctx context.Context, t WorkTree) (string, error) {
	for _, sign := range [...]struct{ file, operation string }{
		{"rebase-apply/applying", "git am"},
		{"rebase-apply", "rebase"},
		{"rebase-merge", "rebase"},
		{"MERGE_HEAD", "merge"},
		{"sequencer", "cherry-pick or revert"},
		{"BISECT_LOG", "bisection"},
	} {
		if _, err := os.Lstat(filepath.Join(t.GitDir, sign.file)); err == nil {
			return sign.operation, nil
		}
	}
	// On reftable these are no files.
	for _, sign := range [...]struct{ ref, operation string }{
		{"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"}, {"MERGE_AUTOSTASH", "merge"},
	} {
		if value, err := g.inGitDir(t).RevParse(ctx, sign.ref); err != nil || value != "" {
			return sign.operation, err
		}
	}
	return "", nil
}

// Lock reports whether git worktree lock holds the work tree, and the reason that it was given.
func (t WorkTree) Lock() (reason string, locked bool) {
	content, err := os.ReadFile(filepath.Join(t.GitDir, "locked"))
	return strings.TrimSpace(string(content)), !os.IsNotExist(err)
}

// Gitlinks returns the path of every submodule in a work tree's index, checked out or not.
func (g Git) Gitlinks(ctx context.Context, t WorkTree) (paths []string, _ error) {
	out, err := g.inGitDir(t).Configured("core.fsmonitor=").Run(ctx, "ls-files", "--stage", "-z")
	for entry := range strings.SplitSeq(out, "\x00") {
		if _, path, _ := strings.Cut(entry, "\t"); strings.HasPrefix(entry, string(Gitlink)) {
			paths = append(paths, path)
		}
	}
	return paths, err
}

// ClonedAt returns when a repository was cloned, in seconds since 1970. It is 0 unless HEAD's reflog goes back that far.
func (r *Repo) ClonedAt(ctx context.Context) (int64, error) {
	out, err := r.Feed(ctx, []byte(mainPrefix+Head+"\n"),
		"log", "--walk-reflogs", "--ignore-missing", "--stdin", "--no-show-signature", "--date=unix", "--format=%gd %gs")
	lines := strings.Split(strings.TrimSpace(string(out.Stdout)), "\n")
	selector, _, isClone := strings.Cut(lines[len(lines)-1], "} clone: from ")
	if _, seconds, _ := strings.Cut(selector, "@{"); isClone && err == nil {
		at, _ := strconv.ParseInt(seconds, 10, 64) // Another entry's message may hold the same words.
		return at, nil
	}
	return 0, err
}

// CommitWithGitlink returns a commit of some ref that points a submodule at one of the commits, or "".
// It reads no commit older than since, in seconds since 1970.
func (g Git) CommitWithGitlink(ctx context.Context, commits []proof.ID, since int64) (proof.ID, error) {
	args := []string{
		"log", "--all", "-1", "-m", "--root", "--no-patch", "--no-show-signature", "--ignore-submodules=none", "--format=%H",
		fmt.Sprint("--max-age=", since),
	}
	for _, id := range commits {
		args = append(args, "--find-object="+string(id))
	}
	out, err := g.Run(ctx, args...)
	first, _, _ := strings.Cut(out, "\n")
	return proof.ID(first), err
}

// autostashFiles hold the work that a rebase or a merge has put aside until it ends.
var autostashFiles = [...]string{"rebase-merge/autostash", "rebase-apply/autostash", "MERGE_AUTOSTASH"}

// Autostashes returns the stashes of the operations that are under way in a work tree.
func (t WorkTree) Autostashes() (ids []proof.ID) {
	for _, name := range autostashFiles {
		if id, _ := proof.ParseID(readLine(filepath.Join(t.GitDir, name))); id != "" {
			ids = append(ids, id)
		}
	}
	return ids
}

// DetachedHead returns the commit that a work tree is at, or zero if it is on a branch or its HEAD cannot be read.
func (r *Repo) DetachedHead(ctx context.Context, tree WorkTree) proof.ID {
	value := readLine(filepath.Join(tree.GitDir, string(Head)))
	if r.Reftable() || r.RefsDir() != r.CommonDir {
		out, _ := r.inGitDir(tree).Run(ctx, "rev-parse", string(Head), "--symbolic-full-name", string(Head))
		value = strings.TrimSuffix(out, "\n"+string(Head))
	}
	id, _ := proof.ParseID(value)
	return id
}

// Use is what a work tree is doing with a branch.
type Use string

// The uses that git branch -d respects.
const (
	CheckedOut Use = "checked out"
	Rebasing   Use = "being rebased"
	Bisecting  Use = "being bisected"
)

// BranchesInUse returns the branches that some work tree needs.
func (r *Repo) BranchesInUse(ctx context.Context) (map[proof.RefName]Use, error) {
	out, err := r.Run(ctx, "for-each-ref", "--format=%(if)%(worktreepath)%(then)%(refname)%(end)", string(proof.Branch))
	if err != nil {
		return nil, err
	}
	uses := map[proof.RefName]Use{}
	for name := range strings.SplitSeq(out, "\n") {
		uses[proof.RefName(name)] = CheckedOut
	}
	linked, _ := linkedGitDirs(r.CommonDir) // What cannot be read is no work tree to git either.
	// A rebase and a bisection detach HEAD, and note the branch to return to in a file. No plumbing prints those.
	for _, dir := range append([]string{r.CommonDir}, linked...) {
		for file, use := range map[string]Use{
			"rebase-merge/head-name": Rebasing, "rebase-merge/update-refs": Rebasing, "rebase-apply/head-name": Rebasing,
			"BISECT_START": Bisecting,
		} {
			content, _ := os.ReadFile(filepath.Join(dir, file))
			for line := range strings.Lines(string(content)) {
				uses[proof.Branch.Ref(strings.TrimPrefix(strings.TrimSuffix(line, "\n"), string(proof.Branch)))] = use
			}
		}
	}
	return uses, nil
}
