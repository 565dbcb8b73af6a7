package install

import (
	"cmp"
	"context"

	"guard.example/guard/internal/config"
	"guard.example/guard/internal/git"
)

// examine runs every check on one work tree or bare repository. repair is the command that installs guard there.
func examine(ctx context.Context, repo *git.Repo, r role, repair string) (Coverage, error) {
	var coverage Coverage
	add := func(aspect Aspect, gap *Gap) {
		coverage = append(coverage, Check{Subject: place(repo), Aspect: aspect, Gap: gap})
	}
	unless := func(holds bool, problem string) *Gap {
		if holds {
			return nil
		}
		return &Gap{Problem: problem, Repair: repair}
	}
	folder, err := hooksFolder(ctx, repo)
	if err != nil {
		return nil, err
	}
	for _, hook := range r.hooks() {
		gap, err := checkHook(ctx, repo, hook, folder, repair)
		if err != nil {
			return nil, err
		}
		add(Aspect(hook.Event()), cmp.Or(gap, checkAdded(folder, hook, repair)))
	}
	gap, err := checkExpiry(ctx, repo, repair)
	if err != nil {
		return nil, err
	}
	add(expiryAspect, gap)
	add(reflogsAspect, unless(reflogsOn(repo.Config), "reflogs are off, so a rewritten branch leaves no trace"))
	if r == serverRole {
		add(pushOptionsAspect, unless(repo.Config.Bool(pushOptionsKey), "push options are off, so no script can send a lease"))
	}
	add(settingsAspect, checkSettings(repo, r))
	if gap, err = checkKeeping(ctx, repo, repair); err != nil {
		return nil, err
	}
	add(keepingAspect, gap)
	return coverage, nil
}

func checkSettings(repo *git.Repo, r role) *Gap {
	load := config.ForClone
	if r == serverRole {
		load = config.ForServer
	}
	if _, err := load(repo); err != nil {
		return &Gap{Problem: err.Error(), Repair: "mend that file; until then guard refuses every destructive change"}
	}
	return nil
}
