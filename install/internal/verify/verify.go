// Package verify finds out whether git runs guard's hooks and obeys them, and whether a deleted tip would be kept.
//
// It has git run each hook on a probe, which can change no ref. It only reports, and leaves everything as it was:
// whatever should follow from a report is for its caller to do.
package verify

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"guard.example/guard/install/internal/gitconfig"
	"guard.example/guard/install/internal/hookdir"
	"guard.example/guard/install/internal/repos"
	"guard.example/guard/internal/config"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/shim"
)

// Aspect is what a check is about: a hook, by the name of its event, or one of these.
type Aspect string

// The values are shown to users.
const (
	Expiry      Aspect = "expiry"
	Keeping     Aspect = "keeping"
	Reflogs     Aspect = "reflogs"
	PushOptions Aspect = "push-options"
	Settings    Aspect = "settings"
	Repository  Aspect = "repository"
	Instance    Aspect = "instance"
)

// Gap is a way in which work could be lost.
type Gap struct {
	Problem string `json:"problem"`
	// Repair is a command where one will do, and otherwise an instruction.
	Repair string `json:"repair"`
}

// Check is one thing that was tried. Gap is nil if all is well.
type Check struct {
	Aspect Aspect
	Gap    *Gap
}

// Report is all that was tried in one place.
type Report []Check

// Repo runs every check on one work tree or bare repository. repair is the command that installs guard there.
func Repo(ctx context.Context, repo *git.Repo, role shim.Role, repair string) (Report, error) {
	unless := func(holds bool, problem string) *Gap {
		if holds {
			return nil
		}
		return &Gap{Problem: problem, Repair: repair}
	}
	dir, err := repos.HooksDir(ctx, repo)
	if err != nil {
		return nil, err
	}
	var report Report
	for _, hook := range role.Hooks() {
		gap, err := checkHook(ctx, repo, hook, dir, repair)
		if err != nil {
			return nil, err
		}
		edited := hookdir.EditedShim(dir, hook)
		gap = cmp.Or(gap, unless(edited == "", edited+" has been edited, and lines that were added there may never run"))
		report = append(report, Check{Aspect(hook.Event()), gap})
	}
	gap, err := checkExpiry(ctx, repo, repair)
	if err != nil {
		return nil, err
	}
	report = append(report, Check{Expiry, gap},
		Check{Reflogs, unless(gitconfig.ReflogsOn(repo.Config), "reflogs are off, so a rewritten branch leaves no trace")})
	if role == shim.Server {
		accepted := repo.Config.Bool(gitconfig.PushOptionsKey)
		report = append(report, Check{PushOptions, unless(accepted, "push options are off, so no script can send a lease")})
	}
	if gap, err = checkKeeping(ctx, repo, repair); err != nil {
		return nil, err
	}
	return append(report, Check{Settings, checkSettings(ctx, repo, role)}, Check{Keeping, gap}), nil
}

func checkSettings(ctx context.Context, repo *git.Repo, role shim.Role) *Gap {
	warning, err := ReadSettings(ctx, repo, role)
	switch {
	case err != nil:
		return &Gap{Problem: err.Error(), Repair: "mend that file; until then guard refuses every destructive change"}
	case warning != "":
		return &Gap{Problem: warning, Repair: "write the pattern as a glob, such as refs/heads/release/*; until then it protects nothing"}
	}
	return nil
}

// ReadSettings fails if the role's hooks could not read their settings. The warning names a pattern that protects nothing.
func ReadSettings(ctx context.Context, repo *git.Repo, role shim.Role) (warning string, _ error) {
	if role != shim.Server {
		settings, err := config.ForClone(repo)
		return settings.Warning, err
	}
	settings, err := config.ForServer(repo)
	if err != nil {
		return "", err
	}
	// Root may read what the hooks may not, since they run as the repository's owner.
	for _, path := range config.ServerFiles(repo) {
		if err := repo.CheckOwnerMayRead(ctx, path); err != nil {
			return "", err
		}
	}
	return settings.Warning, nil
}

// NewClone checks a clone that it makes for a moment in dir itself: only there does a global install's condition hold.
// An empty dir stands for everywhere.
func NewClone(ctx context.Context, g git.Git, dir, repair string) (Report, error) {
	return inNewRepository(ctx, g, dir, nil, func(scratch string) (Report, error) {
		repo, err := git.Open(ctx, g.In(scratch))
		if err != nil {
			return nil, err
		}
		if !repo.Release.AtLeast(git.ConfigHooks) {
			repair = fmt.Sprintf("upgrade git to %s or newer and run %s, or run guard install in each clone", git.ConfigHooks, repair)
		}
		if dir == "" {
			// The temporary directory may itself lie under a directory that has an install of its own.
			seen, err := gitconfig.OfUser(ctx, g)
			if err != nil {
				return nil, err
			}
			if gitconfig.HasHook(repo.Config, shim.PrePush) && !gitconfig.HasHook(seen, shim.PrePush) {
				return Report{{Repository, &Gap{Problem: "guard is installed only for some directories", Repair: repair}}}, nil
			}
		}
		return Repo(ctx, repo, shim.Clone, repair)
	})
}

// inNewRepository runs git init in a new directory under parent, and removes that again after the check.
func inNewRepository(
	ctx context.Context, g git.Git, parent string, options []string, check func(dir string) (Report, error),
) (Report, error) {
	scratch, err := os.MkdirTemp(parent, ".guard-verify-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	if _, err := g.In(scratch).Run(ctx, append([]string{"init", "--quiet"}, options...)...); err != nil {
		return nil, err
	}
	return check(scratch)
}
