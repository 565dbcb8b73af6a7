package install

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard.example/guard/internal/forge"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/state"
	"guard.example/guard/internal/text"
)

// isServer reports whether the repository is one that people push to, where a clone's hooks would let a forced push
// through. git does not record that, so a bare repository counts as one unless it looks like a clone.
func (c Clone) isServer(ctx context.Context) (bool, error) {
	repo := c.Repo
	if forge.Holds(repo.CommonDir) {
		return false, fmt.Errorf("%s belongs to a forge; name the forge's app.ini with --forge", repo.CommonDir)
	}
	// Whoever installs reports a record that cannot be read.
	f, _ := readFile(state.In(repo.CommonDir).Path(recordFile))
	if installed, _ := decodeRecord(f.data, repo.CommonDir); installed.Role == serverRole {
		return true, nil
	}
	// A directory named .git is a clone's even if it is bare, and --server passes it over.
	if repo.WorkTree != "" || !repo.Bare() || filepath.Base(repo.CommonDir) == ".git" {
		return false, nil
	}
	trees, err := repo.WorkTreePaths(ctx)
	return expectsPushes(repo) || len(trees) == 1 && len(repo.Config.In(git.LocalScope).Remotes()) == 0, err
}

// expectsPushes reports whether a repository has a setting or a hook that matters only to those who push to it.
func expectsPushes(repo *git.Repo) bool {
	return slices.ContainsFunc(repo.Config.In(git.LocalScope), func(s git.Setting) bool {
		return strings.HasPrefix(s.Key, "receive.") || s.Key == "http.receivepack" || s.Key == "core.sharedrepository"
	}) || slices.ContainsFunc([]string{"pre-receive", "update", "post-receive", "post-update"}, func(event string) bool {
		_, err := os.Stat(filepath.Join(repo.CommonDir, "hooks", event))
		return err == nil
	})
}

func serverCommand(dir string) string { return "guard install --server " + text.Quote(dir) }

// becomeServer takes a clone's hooks out of a bare repository, unless somebody works in it.
func (d *draft) becomeServer() {
	if d.had.Role != cloneRole || len(d.names(filepath.Join(d.base(), "worktrees"))) > 0 {
		return
	}
	d.wants.Role = cloneRole
	for _, folder := range d.had.Hooks {
		d.withdrawHooks(folder)
	}
	d.had.Role, d.wants.Role = serverRole, serverRole
	d.note("a server's hooks replace those of a clone in " + d.change.Subject)
}
