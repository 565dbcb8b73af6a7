package refuse

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/onlyhere"
	"guard.example/guard/internal/text"
)

// This file finds the work that a command's removals would lose.

// checkRemovals refuses the removal of the first git directory that has work of its own. It goes on after one that cannot
// be checked.
func (c *checker) checkRemovals(ctx context.Context) (verdict Verdict, err error) {
	seen := map[string]bool{}
	var repos []*git.Repo
	for gitDir, walkErr := range c.gitDirs(ctx) {
		if !errors.Is(walkErr, fs.ErrPermission) { // What cannot be read cannot be removed.
			err = errors.Join(err, walkErr)
		}
		if gitDir == "" || seen[gitDir] {
			continue
		}
		seen[gitDir] = true
		repo, items, checkErr := onlyhere.In(ctx, c.git, gitDir)
		if len(items) > 0 {
			return Verdict{Refusal: removalLines(repo, gitDir, items)}, nil
		}
		if repo != nil && checkErr == nil {
			repos = append(repos, repo)
		}
		if checkErr == nil {
			verdict.RemovedWithoutLoss = append(verdict.RemovedWithoutLoss, gitDir)
		}
		err = errors.Join(err, checkErr)
	}
	gitDir, items, checkErr := onlyhere.Together(ctx, repos)
	switch {
	case len(items) > 0:
		return Verdict{Refusal: slices.Concat(
			[]string{fmt.Sprintf("refused to remove %s: it has work whose only other copy the command removes too", gitDir)},
			itemLines(items), []string{"push the work to a remote that stays. Discarding it is for the user to do"},
		)}, nil
	case checkErr != nil:
		return Verdict{}, errors.Join(err, checkErr)
	}
	return verdict, err
}

// gitDirs yields the git directories that go, some of them twice, and the errors of the search for them.
func (r *removal) gitDirs(ctx context.Context) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for _, gitDir := range r.emptied() {
			if !yield(gitDir, nil) {
				return
			}
		}
		for _, t := range r.trees {
			if !git.StampOf(t.path).Mode.IsDir() {
				continue
			}
			for gitDir, err := range git.FindGitDirs(ctx, t.path) {
				if !t.spares(gitDir) && !yield(gitDir, err) {
					return
				}
			}
		}
	}
}

func (t tree) spares(path string) bool {
	return slices.ContainsFunc(t.spared, func(dir string) bool { return within(path, dir) })
}

// emptied returns the git directories that lose all their objects, be it one file at a time.
func (r *removal) emptied() (gitDirs []string) {
	removed, touched := map[string]bool{}, map[string]bool{}
	note := func(path string) {
		removed[path] = true
		if i := strings.LastIndex(path+"/", "/objects/"); i > 0 {
			touched[path[:i]] = true
		}
	}
	for path := range r.files {
		if info, err := os.Lstat(path); err == nil && !info.IsDir() {
			note(path)
		}
	}
	for _, t := range r.trees {
		note(t.path)
	}
	for dir := range touched {
		if git.IsGitDir(dir) && allGo(filepath.Join(dir, "objects"), removed) {
			gitDirs = append(gitDirs, dir)
		}
	}
	slices.Sort(gitDirs)
	return gitDirs
}

func allGo(dir string, removed map[string]bool) bool {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && removed[path]:
			return fs.SkipDir
		case entry.IsDir() || removed[path]:
			return nil
		}
		return fs.ErrExist
	}) == nil
}

func removalLines(repo *git.Repo, gitDir string, items []onlyhere.Item) []string {
	dir := text.Quote(git.RepoDir(gitDir))
	lines := append([]string{fmt.Sprintf("refused to remove %s: it has work that exists nowhere else", gitDir)}, itemLines(items)...)
	if remote := repo.Config.PushRemote(items[0].Ref); items[0].Kind == onlyhere.Commits && repo.Config.TracksTooFew(remote) {
		lines = append(lines, fmt.Sprintf("what has been pushed to %s counts once the clone tracks all its branches:", remote),
			fmt.Sprintf("  git -C %s remote set-branches --add -- %s '*' && git -C %[1]s fetch --no-prune -- %[2]s", dir, text.Quote(remote)))
	}
	return append(lines,
		"first commit and push the work, in a command of its own, or move the directory out of the way. "+
			"Discarding it is for the user to do. To see it all:",
		"  cd "+dir+" && guard status")
}

func itemLines(items []onlyhere.Item) (lines []string) {
	const shown = 4
	for _, item := range items[:min(len(items), shown)] {
		lines = append(lines, "  "+item.String())
	}
	if more := len(items) - shown; more > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more", more))
	}
	return lines
}
