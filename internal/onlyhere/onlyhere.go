// Package onlyhere finds the work that would be lost with a repository: what none of its remotes is known to have.
// It asks no remote, and writes nothing.
package onlyhere

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

// Kind is a kind of work.
type Kind string

// The kinds.
const (
	Commits     Kind = "commits"
	Archive     Kind = "archive"
	Stash       Kind = "stash"
	Uncommitted Kind = "uncommitted"
)

// Item is one piece of work. Its text is escaped.
type Item struct {
	Kind Kind `json:"kind"`
	// Submodule is the git directory of the submodule that holds the work, if any.
	Submodule string `json:"submodule,omitempty"`
	// Ref is a full name, or a stash's such as refs/stash@{0}. A work tree's own refs are named as git names them.
	Ref     proof.RefName `json:"ref,omitempty"`
	Tip     proof.ID      `json:"tip,omitempty"`
	Subject string        `json:"subject,omitempty"`
	// Commits counts those that no remote-tracking branch reaches. It is not worked out for a tag.
	Commits int `json:"commits,omitempty"`
	// WorkTree is set for uncommitted paths, an autostash, and a work tree's own refs.
	WorkTree string   `json:"work_tree,omitempty"`
	Paths    []string `json:"paths,omitempty"`
}

// String says in a few words what the work is.
func (i Item) String() string {
	words := text.Escape(cmp.Or(string(i.Ref), i.Tip.Short()))
	switch {
	case i.Kind == Uncommitted:
		words = fmt.Sprintf("uncommitted in %s: %s", i.WorkTree, text.Few(i.Paths, 3))
	case i.Commits > 0:
		words += ": " + text.Count(i.Commits, "commit", "commits")
	case i.Subject != "":
		words += ": " + text.Clip(i.Subject, width)
	}
	if i.Submodule != "" && i.Kind != Uncommitted {
		words += " (in " + i.Submodule + ")"
	}
	return words
}

const width = 60

// List returns the work of a repository, and then that of the submodules whose git directories are inside its own.
// With an error, it also returns what it has found.
func List(ctx context.Context, repo *git.Repo) ([]Item, error) {
	items, err := Own(ctx, repo)
	for dir, walkErr := range git.FindGitDirs(ctx, repo.CommonDir) {
		err = errors.Join(err, walkErr)
		if dir == repo.CommonDir || walkErr != nil {
			continue
		}
		_, found, subErr := In(ctx, repo.Git, dir)
		for _, item := range found {
			item.Submodule = text.Escape(dir)
			items = append(items, item)
		}
		err = errors.Join(err, subErr)
	}
	return items, err
}

// In is Own for a path that [git.FindGitDirs] has found. It also returns the repository, or nil
// for a path that can hold no work, such as a file named .git.
func In(ctx context.Context, g git.Git, gitDir string) (*git.Repo, []Item, error) {
	if info, err := os.Lstat(gitDir); err != nil || !info.IsDir() {
		return nil, nil, err
	}
	if checkedIn, err := g.IsCheckedIn(ctx, gitDir); err != nil || checkedIn {
		return nil, nil, err
	}
	repo, err := git.OpenGitDir(ctx, g.Offline(), gitDir)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot open %s: %w", text.Escape(gitDir), err)
	}
	items, err := Own(ctx, repo)
	return repo, items, err
}

// Own is List without the submodules.
func Own(ctx context.Context, repo *git.Repo) ([]Item, error) {
	trees, err := repo.WorkTrees()
	if err != nil {
		return nil, err
	}
	// What is quick to find comes first, so that it is known even if the proofs run out of time.
	items, err := stashes(ctx, repo)
	for _, tree := range trees {
		for _, id := range tree.Autostashes() {
			items = append(items, Item{Kind: Stash, Tip: id, Subject: "put aside by a rebase or a merge", WorkTree: text.Escape(tree.Path)})
		}
		status, statusErr := Status(ctx, repo.Git, tree, git.StatusOptions{})
		if paths := Paths(status); len(paths) > 0 {
			items = append(items, Item{Kind: Uncommitted, WorkTree: text.Escape(tree.Path), Paths: paths})
		}
		err = errors.Join(err, statusErr)
	}
	refs, refsErr := commits(ctx, repo, trees)
	return append(refs, items...), errors.Join(err, refsErr)
}

func stashes(ctx context.Context, repo *git.Repo) (items []Item, _ error) {
	refs, err := repo.Resolve(ctx, git.Stash)
	if err != nil {
		return nil, err
	}
	entries, err := repo.Stashes(ctx, refs[git.Stash].ID)
	for i, entry := range entries {
		name := proof.RefName(fmt.Sprintf("%s@{%d}", git.Stash, i))
		items = append(items, Item{Kind: Stash, Ref: name, Tip: entry.New, Subject: text.Escape(entry.Message)})
	}
	return items, err
}

// Status is [git.Git.Uncommitted] for a work tree that may have no files, or no index.
func Status(ctx context.Context, g git.Git, tree git.WorkTree, opts git.StatusOptions) (git.Status, error) {
	missing := isMissing(tree)
	if missing {
		// What was staged is still in the git directory.
		empty, err := os.MkdirTemp("", "guard-empty")
		if err != nil {
			return git.Status{}, err
		}
		defer os.Remove(empty)
		tree.Path = empty
	}
	status, err := g.Uncommitted(ctx, tree, opts)
	// After --no-checkout there is no index, and git takes every file for deleted.
	if _, indexErr := os.Lstat(filepath.Join(tree.GitDir, "index")); missing || errors.Is(indexErr, fs.ErrNotExist) {
		status.Changes = slices.DeleteFunc(status.Changes, func(c git.Change) bool { return !c.Untracked && len(c.Staged) == 0 })
	}
	return status, err
}

// isMissing reports whether a work tree's directory is gone.
func isMissing(tree git.WorkTree) bool {
	_, err := os.Lstat(tree.Path)
	return errors.Is(err, fs.ErrNotExist)
}

// Paths returns the uncommitted paths, escaped and sorted. That of a nested repository ends in a slash.
func Paths(status git.Status) (paths []string) {
	for _, change := range status.Changes {
		paths = append(paths, text.Escape(change.Path))
	}
	for _, dir := range status.Nested {
		paths = append(paths, text.Escape(dir)+"/")
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
