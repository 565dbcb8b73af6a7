package git

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"slices"
	"strings"

	"guard.example/guard/internal/fspath"
)

// SelfRemotes returns the names of the remotes that fetch from this very repository, or push to it.
func (r *Repo) SelfRemotes(ctx context.Context) ([]string, error) {
	return r.RemotesAt(ctx, r.CommonDir)
}

// RemotesAt is SelfRemotes for the repositories with the given common git directories.
func (r *Repo) RemotesAt(ctx context.Context, commonDirs ...string) (found []string, _ error) {
	names := r.Config.Remotes()
	if len(names) == 0 {
		return nil, nil
	}
	urls, err := r.remoteURLs(ctx)
	for _, name := range names {
		var paths []string
		for _, address := range slices.Concat(urls[name].fetch, urls[name].push) {
			local, err := r.localPaths(ctx, address)
			if err != nil {
				return nil, err
			}
			paths = append(paths, local...)
		}
		for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
			if leads, err := r.leadsTo(ctx, path, commonDirs); err != nil {
				return nil, err
			} else if leads {
				found = append(found, name)
				break
			}
		}
	}
	return found, err
}

// SameRepository reports whether a remote plainly leads to a destination, or back to this repository.
func (r *Repo) SameRepository(ctx context.Context, name string, m Remote) (bool, error) {
	selves, err := r.SelfRemotes(ctx)
	if err != nil {
		return false, err
	}
	urls, err := r.remoteURLs(ctx)
	plain := func(url string) string { return strings.TrimSuffix(strings.TrimRight(url, "/"), ".git") }
	isSame := func(url string) bool { return plain(url) == plain(m.URL) }
	return slices.Contains(selves, name) || slices.ContainsFunc(urls[name].fetch, isSame), err
}

// localPaths returns the paths that a URL may stand for. A relative one starts at whichever work tree git ran in.
func (r *Repo) localPaths(ctx context.Context, address string) ([]string, error) {
	if path, isFile := filePath(address); isFile {
		return []string{path}, nil
	}
	// Paths are not cleaned, since .. after a symbolic link leads elsewhere.
	switch first, rest, _ := strings.Cut(address, "/"); {
	case strings.Contains(first, ":"):
		return nil, nil
	case first == "":
		return []string{address}, nil
	case first == "~":
		return []string{r.Env.Value("HOME") + "/" + rest}, nil
	}
	paths, err := r.WorkTreePaths(ctx)
	paths = append(paths, cmp.Or(r.WorkTree, r.GitDir)) // git's list lacks a work tree that was moved by hand.
	for i := range paths {
		paths[i] += "/" + address
	}
	return paths, err
}

// filePath returns the path in a file URL.
func filePath(address string) (_ string, isFile bool) {
	rest, isFile := strings.CutPrefix(address, "file://")
	_, path, _ := strings.Cut(rest, "/") // git ignores the host.
	if decoded, err := url.PathUnescape(path); err == nil {
		path = decoded
	}
	return "/" + path, isFile
}

// gitDirsAt returns where git looks for the repository that a URL's path names, in its order.
func gitDirsAt(path string) []string {
	path = strings.TrimRight(path, "/")
	return []string{path + "/.git", path, path + ".git/.git", path + ".git"}
}

// leadsTo reports whether a fetch from a path would reach one of some repositories, through any of their work trees.
func (r *Repo) leadsTo(ctx context.Context, path string, commonDirs []string) (bool, error) {
	for _, gitDir := range gitDirsAt(path) {
		if _, err := os.Stat(gitDir); err != nil {
			continue
		}
		common, err := r.In(r.CommonDir).With("GIT_DIR="+gitDir).Run(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir")
		if ExitedWith(err, 128) {
			continue // It is no repository.
		}
		if err != nil {
			return false, err
		}
		// In doubt it does, and so vouches for nothing.
		return slices.ContainsFunc(commonDirs, func(dir string) bool { return !fspath.Distinct(dir, common) }), nil
	}
	return false, nil
}
