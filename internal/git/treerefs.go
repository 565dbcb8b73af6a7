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

// Beyond returns those of the commits that none of the bases reaches. Misled by dates, it may return too many.
func (g Git) Beyond(ctx context.Context, commits, bases []proof.ID) (map[proof.ID]bool, error) {
	out, err := g.Feed(ctx, append(Lines("", commits), Lines("^", bases)...), "rev-list", "--ignore-missing", "--stdin")
	beyond := map[proof.ID]bool{}
	for _, id := range commits {
		beyond[id] = false
	}
	for line := range strings.Lines(string(out.Stdout)) {
		id := proof.ID(strings.TrimSuffix(line, "\n"))
		if _, asked := beyond[id]; asked {
			beyond[id] = true
		}
	}
	return beyond, err
}

// Recording returns a commit of some ref that points a submodule at one of the commits, or "". It reads no commit
// older than since, in seconds since 1970.
func (g Git) Recording(ctx context.Context, commits []proof.ID, since int64) (proof.ID, error) {
	args := []string{"log", "--all", "-1", "-m", "--root", "--no-patch", "--no-show-signature", "--ignore-submodules=none", "--format=%H", fmt.Sprint("--max-age=", since)}
	for _, id := range commits {
		args = append(args, "--find-object="+string(id))
	}
	out, err := g.Run(ctx, args...)
	first, _, _ := strings.Cut(out, "\n")
	return proof.ID(first), err
}
