package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"guard.example/guard/internal/fspath"
	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// Git is git as the forge runs it.
type Git struct {
	git.Git
	Release git.Version
	// Config is the forge's global config.
	Config git.Config

	appINI string
}

// servicePath is the PATH that systemd, sshd and the Docker images give a service, sbin aside.
const servicePath = "/usr/local/bin:/usr/bin:/bin"

// Git returns the forge's git. The admin's environment supplies only PATH.
//
// Unless app.ini gives its path, the forge looks git up on a PATH that guard cannot see, and may do so under sshd as
// well. Then the older of the admin's git and a service's stands for it: what works there works on the other.
func (i *Instance) Git(ctx context.Context, admin git.Env) (Git, error) {
	var oldest Git
	for _, path := range i.gitBinaries(admin.Value("PATH")) {
		g := git.Git{Path: path, Dir: i.Home, Env: git.Env{
			"HOME=" + i.Home, "GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + filepath.Dir(i.Home),
			"PATH=" + strings.Join([]string{filepath.Dir(path), admin.Value("PATH"), servicePath}, ":"),
			"GITEA_WORK_DIR=" + i.workPath,
		}}
		release, err := g.Version(ctx)
		if err != nil {
			return Git{}, fmt.Errorf("the forge's git, %s: %w; if the forge runs another, name it as [git] PATH in %s", path, err, i.AppINI)
		}
		if oldest.Path == "" || !release.AtLeast(oldest.Release) {
			oldest = Git{Git: g, Release: release, appINI: i.AppINI}
		}
	}
	if oldest.Path == "" {
		return Git{}, errors.New("cannot find the forge's git; give its absolute path as [git] PATH in " + i.AppINI)
	}
	var err error
	oldest.Config, err = oldest.ReadConfig(ctx)
	return i.asStarted(oldest), err
}

func (i *Instance) gitBinaries(adminPath string) []string {
	if strings.Contains(i.gitPath, "/") {
		return []string{fspath.Abs(i.workPath, i.gitPath)}
	}
	var found []string
	for _, path := range [...]string{adminPath, servicePath} {
		if binary := (git.Env{"PATH=" + path}).LookPath(cmp.Or(i.gitPath, "git")); binary != "" {
			found = append(found, binary)
		}
	}
	return slices.Compact(found)
}

// Unrestricted returns a git to which the forge's own hooks refuse nothing, so that any refusal is another hook's.
func (g Git) Unrestricted() git.Git { return g.With("GITEA_INTERNAL_PUSH=true") }

// Dispatches reports whether the hook at path is the forge's, which runs every file in the directory of its name plus .d.
// Gitea has one in each repository, and Forgejo since 16 one for all, under core.hooksPath.
func Dispatches(path string) bool {
	return !missing(path) && !missing(filepath.Join(path+".d", "gitea"))
}

// actionsUser is the id of the built-in user as which the forge's own automation pushes. It exists on every instance,
// and its pushes start no workflow. With an id that is nobody's, the forge would list a branch but never a tag.
const actionsUser = "-2"

// Announce tells the forge of a ref that was created behind its back. It lists branches and tags from its database,
// which learns of them from its post-receive hook.
func (g Git) Announce(ctx context.Context, r Repository, ref proof.RefName, id proof.ID) error {
	if err := g.checkPostReceive(r); err != nil {
		return err
	}
	owner, name, _ := strings.Cut(r.Name, "/")
	name, wiki := strings.CutSuffix(name, ".wiki")
	return g.In(r.Dir).With(
		"SSH_ORIGINAL_COMMAND=gitea-internal", "GITEA_PUSHER_ID="+actionsUser, "GITEA_PUSHER_NAME=guard",
		"GITEA_REPO_USER_NAME="+owner, "GITEA_REPO_NAME="+name, fmt.Sprint("GITEA_REPO_IS_WIKI=", wiki),
	).RunHook(ctx, "post-receive", fmt.Appendf(nil, "%s %s %s\n", strings.Repeat("0", len(id)), id, ref))
}
