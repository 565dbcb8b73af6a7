package install

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// findRepositories returns the real path of every git directory at or under root, bare or not, and of every .git
// file that stands for one. It follows links to folders, since a server follows them too.
func findRepositories(ctx context.Context, root string) ([]string, error) {
	var found []string
	seen := map[string]bool{}
	for queue := []string{root}; len(queue) > 0 && ctx.Err() == nil; queue = queue[1:] {
		folder := queue[0]
		if seen[folder] {
			continue
		}
		seen[folder] = true
		entries, err := os.ReadDir(folder)
		// A mount has a lost+found that only root can read.
		if err != nil && filepath.Base(folder) != "lost+found" {
			return nil, err
		}
		if isGitDir(entries) {
			found = append(found, folder)
			continue
		}
		for _, entry := range entries {
			path := filepath.Join(folder, entry.Name())
			switch {
			case entry.IsDir():
				queue = append(queue, path)
			case entry.Name() == ".git":
				found = append(found, path)
			case entry.Type()&fs.ModeSymlink != 0 && holdsRepositories(path, root):
				queue = append(queue, resolve(path))
			}
		}
	}
	slices.Sort(found)
	return found, ctx.Err()
}

// holdsRepositories reports whether a link is worth following: it leads to a folder, and not up to one above the root.
func holdsRepositories(link, root string) bool {
	info, err := os.Stat(link)
	return err == nil && info.IsDir() && !within(root, resolve(link))
}

func isGitDir(entries []fs.DirEntry) bool {
	for _, name := range [...]string{"HEAD", "objects", "refs"} {
		if !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name }) {
			return false
		}
	}
	return true
}
