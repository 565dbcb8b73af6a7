package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"guard.example/guard/internal/fspath"
)

// Repo is a repository that git has found.
type Repo struct {
	Git
	// GitDir belongs to one work tree, and CommonDir to all of them. Both are absolute.
	GitDir, CommonDir string
	// WorkTree is the top of the work tree, or empty if there is none.
	WorkTree string
	Hash     Hash
	// Release is that of git. In a hook it may be an earlier one, from which git differs in nothing that a hook asks about.
	Release Version
	Config  Config
}

// Open finds the repository that g runs in and reads its config. It fails if git is too old.
func Open(ctx context.Context, g Git) (*Repo, error) {
	r := &Repo{Git: g}
	if err := together(ctx, r.readRelease, r.findDirectories, r.readConfig); err != nil {
		return nil, err
	}
	r.findWorkTreeAround()
	return r, nil
}

// OpenInHook is Open for a hook, whose repository git has just found. config is nil unless the hook has read it already.
func OpenInHook(ctx context.Context, g Git, config Config) (*Repo, error) {
	r := &Repo{Git: g, Config: config}
	err := together(ctx, r.inferRelease, r.readConfig)
	if err == nil && !r.inferDirectories() {
		err = r.findDirectories(ctx)
	}
	if err != nil {
		return nil, err
	}
	r.findWorkTreeAround()
	return r, nil
}

func (r *Repo) readRelease(ctx context.Context) (err error) {
	r.Release, err = r.Version(ctx)
	return err
}

// inferRelease is readRelease for a hook, and mostly starts no git. A hook finds git among its built-in commands,
// which are links to it. Of what came after the command hook, only one variable matters there.
func (r *Repo) inferRelease(ctx context.Context) error {
	path := cmp.Or(r.Path, r.Env.LookPath("git"))
	if !fspath.Same(path, path+"-hook") || r.Env.Value(backendVariable) != "" {
		return r.readRelease(ctx)
	}
	r.Release = hookCommand
	return nil
}

func (r *Repo) readConfig(ctx context.Context) (err error) {
	if r.Config == nil {
		r.Config, err = r.ReadConfig(ctx)
	}
	return err
}

// findWorkTreeAround serves receive-pack, and a shell inside .git. There git takes the git directory for the work tree, or sees none.
func (r *Repo) findWorkTreeAround() {
	if (r.WorkTree == "" || r.WorkTree == r.GitDir) && !r.Bare() {
		r.WorkTree = cmp.Or(workTreeAround(r.GitDir), r.WorkTree)
	}
}

// inferDirectories is findDirectories without starting git, and reports whether it could. git runs a hook at the top of
// the work tree or in the git directory, and names the latter unless it is .git.
func (r *Repo) inferDirectories() bool {
	named, local := r.Env.Value("GIT_DIR"), r.Config.In(LocalScope)
	moved := cmp.Or(r.Config.Value("core.worktree"), r.Env.Value("GIT_WORK_TREE"), r.Env.Value("GIT_IMPLICIT_WORK_TREE"), r.Env.Value("GIT_COMMON_DIR"))
	inGitDir, atTop := named == ".", !r.Bare() && (named == "" || filepath.IsAbs(named))
	isTrusted := len(local) > 0 // git reads no local config of a repository that it distrusts.
	if moved != "" || !isTrusted || !inGitDir && !atTop {
		return false
	}
	here, noPath := filepath.Abs(r.Dir)
	top, noTop := filepath.EvalSymlinks(here)
	gitDir, noGitDir := filepath.EvalSymlinks(resolve(top, cmp.Or(named, ".git")))
	common, noCommon := commonDirOf(gitDir)
	if cmp.Or(noPath, noTop, noGitDir, noCommon) != nil || !IsGitDir(common) || r.Bare() && common != gitDir {
		return false
	}
	r.GitDir, r.CommonDir, r.Hash = gitDir, common, local.Hash()
	if !r.Bare() {
		r.WorkTree = top
	}
	return true
}

func (r *Repo) findDirectories(ctx context.Context) error {
	// --show-toplevel fails without a work tree, after the answers before it have been printed.
	out, err := r.Run(ctx, "rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir",
		"--show-object-format", "--show-toplevel")
	lines := strings.Split(out, "\n")
	var failed *Error
	switch {
	case len(lines) == 3 && err != nil:
		lines = append(lines, "")
	case errors.As(err, &failed):
		return errors.New(failed.Cause())
	case err != nil:
		return err
	case len(lines) != 4:
		return fmt.Errorf("cannot tell the repository's directories apart in %q", out)
	}
	r.GitDir, r.CommonDir, r.Hash, r.WorkTree = lines[0], lines[1], Hash(lines[2]), lines[3]
	return nil
}

// workTreeAround returns the work tree that a git directory named .git is in, or "" for any other.
func workTreeAround(gitDir string) string {
	if filepath.Base(gitDir) != ".git" {
		return ""
	}
	return filepath.Dir(gitDir)
}

// RepoDir returns the directory by which people know a repository: the one around .git, or else the git directory itself.
func RepoDir(gitDir string) string { return cmp.Or(workTreeAround(gitDir), gitDir) }

// PossibleWorkTrees returns WorkTree and the one that the git directory belongs to, either of which may be "". They
// differ under --git-dir, where git takes the working directory for the work tree. In a bare repository itself, any of
// its linked work trees may be meant.
func (r *Repo) PossibleWorkTrees() []string {
	if r.WorkTree == "" && r.Bare() {
		return append(Location{CommonDir: r.CommonDir}.LinkedTrees(), workTreeAround(r.GitDir))
	}
	if r.GitDir != r.CommonDir {
		return []string{r.WorkTree, linkedTreeOf(r.GitDir)}
	}
	return []string{r.WorkTree, workTreeAround(r.GitDir)}
}

// Bare reports whether the repository has no main work tree.
func (r *Repo) Bare() bool { return r.Config.Bool("core.bare") }

// ExpectsPushes reports whether the repository has a setting or a hook that matters only to those who push to it.
// pre-receive does not count, since guard gives that to some clones.
func (r *Repo) ExpectsPushes() bool {
	return slices.ContainsFunc(r.Config.In(LocalScope), func(s Setting) bool {
		return strings.HasPrefix(s.Key, "receive.") || s.Key == "http.receivepack" || s.Key == "core.sharedrepository"
	}) || slices.ContainsFunc([]string{"update", "post-receive", "post-update"}, func(event string) bool {
		return fspath.Exists(filepath.Join(r.CommonDir, "hooks", event))
	})
}

// Reftable reports whether refs are stored in reftable rather than in files.
func (r *Repo) Reftable() bool {
	format, _ := r.refStorage()
	return format == "reftable"
}

// RefsDir returns the directory that holds refs/, logs/ and packed-refs, or reftable/.
func (r *Repo) RefsDir() string {
	_, dir := r.refStorage()
	if filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(r.CommonDir, dir)
}

const backendVariable = "GIT_REFERENCE_BACKEND"

// refStorage reads FORMAT or, from git 2.54, FORMAT://DIRECTORY.
func (r *Repo) refStorage() (format, dir string) {
	storage := r.Config.In(LocalScope).Value("extensions.refstorage")
	if r.Release.AtLeast(Version{2, 54}) {
		storage = cmp.Or(r.Env.Value(backendVariable), storage)
	}
	format, dir, _ = strings.Cut(storage, "://")
	return format, dir
}

// Common returns a Git for the repository as a whole: outside any linked work tree, namespace or quarantine.
func (r *Repo) Common() Git {
	if r.WorkTree == "" && r.Config.Value("core.worktree") != "" {
		return r.InWorkTree(WorkTree{r.CommonDir, r.CommonDir}) // git would die on its way to one that is missing.
	}
	return r.In(r.CommonDir).With("GIT_DIR=" + r.CommonDir)
}
