package install

import (
	"context"
	"fmt"
	"path/filepath"

	"golang.org/x/sys/unix"

	"guard.example/guard/internal/forge"
	"guard.example/guard/internal/state"
)

// Forge is a Gitea or Forgejo instance, later repositories included. The process must run as the forge's user.
type Forge struct {
	Host
	Instance *forge.Instance
}

// Install plans the widest mechanism that the forge's git offers, and withdraws any other, so that guard runs once.
func (f Forge) Install(ctx context.Context) (*Plan, error) {
	binary, err := f.binary(serverRole)
	if err != nil {
		return nil, fmt.Errorf("%w, as far as the forge's user can see", err)
	}
	// The hooks fail closed: with a binary that they cannot start, nobody could push.
	if err := unix.Access(binary, unix.X_OK); err != nil {
		return nil, fmt.Errorf("the forge's user cannot run %s: %w", binary, err)
	}
	g, err := f.Instance.Git(ctx, f.Git.Env)
	if err != nil {
		return nil, err
	}
	d := f.draft()
	d.write(f.Instance.Signpost(), "leads guard restore to app.ini", f.Instance.AppINI+"\n", 0o644)
	inEach := f.declare(d, g, binary)
	t := tree{git: g.Git, release: g.Release}
	plan, err := f.plan(ctx, d, func(d *draft, folder string) {
		// A repository that git cannot open still gets its hooks, and verify then names it.
		if repo, err := t.open(ctx, d.base()); err == nil {
			d.repairKeeping(repo)
		}
		inEach(d, folder)
	})
	if err == nil {
		plan.confirm = f.Verify
	}
	return plan, err
}

// Uninstall plans to take back what Install did, in the repositories that the forge has made since as well.
func (f Forge) Uninstall(ctx context.Context) (*Plan, error) {
	d := f.draft()
	d.remove(f.Instance.Signpost(), "signpost to app.ini")
	return f.plan(ctx, d, withdraw)
}

// draft starts the change to the instance, whose record and log are in the forge's git home.
func (f Forge) draft() *draft {
	home := resolve(f.Instance.Home)
	d := newDraft(f.Instance.AppINI, state.In(home), serverRole)
	d.logAtHome()
	d.scripts = filepath.Join(home, scriptsName)
	d.had.Configs = with(d.had.Configs, resolve(f.Instance.GitConfig()))
	return d
}

// plan puts the instance first, so that a repository made meanwhile already takes after it.
func (f Forge) plan(ctx context.Context, instance *draft, inEach declaration) (*Plan, error) {
	first, err := instance.finish()
	if err != nil {
		return nil, err
	}
	repositories, err := f.Instance.Repositories()
	if err != nil {
		return nil, err
	}
	changes := make([]Change, len(repositories))
	err = f.each(ctx, len(changes), func(i int) (err error) {
		dir := resolve(repositories[i].Dir)
		d, folder := newRepositoryDraft(dir, dir, serverRole), filepath.Join(dir, "hooks")
		d.had.DropIns = with(d.had.DropIns, dropInPath(folder)) // What the template has put there has no record.
		inEach(d, folder)
		changes[i], err = d.finish()
		return err
	})
	plan := &Plan{Target: f.Instance.AppINI, host: f.Host}
	plan.then(first)
	plan.then(changes...)
	return plan, err
}
