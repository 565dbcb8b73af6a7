package install

import (
	"path/filepath"
	"slices"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/state"
)

// site is a repository, with all that planning needs to know of it.
type site struct {
	name string
	role role
	repo *git.Repo
	// hookFolders are where git looks for hooks. A relative core.hooksPath names one in each work tree.
	hookFolders []string
	workTrees   []string
}

// inWorkTree reports whether a path is among the files that git tracks or could track.
func (s site) inWorkTree(path string) bool {
	return within(path, s.workTrees...) && !within(path, s.repo.CommonDir)
}

// shares reports whether other repositories may take their hooks from the folder too.
func (s site) shares(folder string) bool {
	return !within(folder, s.repo.CommonDir) && !s.inWorkTree(folder)
}

// draft starts a change that, with nothing declared, uninstalls.
func (s site) draft() *draft {
	d := newRepositoryDraft(s.name, s.repo.CommonDir, s.role)
	for _, folder := range s.hookFolders {
		if s.shares(folder) {
			d.had.Shared = with(d.had.Shared, folder)
		} else {
			d.had.Hooks = with(d.had.Hooks, folder)
		}
	}
	// Whatever .git/hooks links to is among the folders above if git uses it, and in the record if guard ever did.
	d.had.Hooks = slices.DeleteFunc(d.had.Hooks, func(folder string) bool { return d.read(folder).isLink() })
	return d
}

// install declares the hooks, in the one form that the site's git runs best, and the settings that they rely on.
func (s site) install(d *draft, binary string) {
	settings := supportSettings(s.role, s.repo.Config)
	if s.repo.Release.AtLeast(git.ConfigHooks) {
		settings = append(settings, hookSettings(s.role, binary, s.repo.Config)...)
	} else {
		s.installShims(d, binary)
	}
	d.configure(filepath.Join(s.repo.CommonDir, "config"), s.repo.Config, settings...)
}

func (s site) installShims(d *draft, binary string) {
	folders := s.hookFolders
	// Shims in the usual folder stay, for the day that core.hooksPath is unset again.
	if usual := filepath.Join(s.repo.CommonDir, "hooks"); slices.Contains(d.had.Hooks, usual) && d.holdsShim(usual) {
		folders = with(folders, usual)
	}
	for _, folder := range folders {
		if s.shares(folder) {
			d.wants.Shared = with(d.wants.Shared, folder)
			continue
		}
		d.hooks(folder, binary)
		if s.inWorkTree(folder) {
			d.hide(folder)
		}
	}
}

func (d *draft) holdsShim(folder string) bool {
	return d.read(filepath.Join(folder, d.wants.Role.hooks()[1].Event())).isShim()
}

// planSites finishes the drafts of repositories, and then brings the hooks folders that they share into line.
// binary is needed only if a draft wants a shared folder.
func (h Host) planSites(target string, drafts []*draft, binary string) (*Plan, error) {
	var changes, shared []Change
	var folders []string
	for _, d := range drafts {
		change, err := d.finish()
		if err != nil {
			return nil, err
		}
		changes = append(changes, change)
		folders = with(folders, slices.Concat(d.had.Shared, d.wants.Shared)...)
	}
	for _, folder := range folders {
		change, err := planShared(folder, drafts, binary)
		if err != nil {
			return nil, err
		}
		shared = append(shared, change)
	}
	plan := &Plan{Target: target, host: h}
	plan.then(changes...)
	plan.then(shared...)
	return plan, nil
}

// planShared keeps shims in a shared folder for as long as any repository that asked for them is left.
func planShared(folder string, drafts []*draft, binary string) (Change, error) {
	d := newDraft(folder, state.Dir(filepath.Join(folder, ".guard")), drafts[0].wants.Role)
	var leaving, joining []string
	for _, repository := range drafts {
		leaving = append(leaving, repository.base())
		if slices.Contains(repository.wants.Shared, folder) {
			joining = append(joining, repository.base())
		}
	}
	others := slices.DeleteFunc(without(d.had.Serves, leaving...), func(commonDir string) bool { return !d.read(commonDir).exists })
	d.wants.Serves = with(others, joining...)
	switch {
	case len(joining) > 0:
		d.hooks(folder, binary)
		d.note("the hooks in " + folder + " run for every repository that uses that folder")
	case len(others) > 0:
		d.wants.Hooks = d.had.Hooks
		d.note("guard's hooks stay in " + folder + ", and go on running here, because " + others[0] + " needs them")
	case !d.had.empty():
		d.note("guard's hooks leave " + folder + ", and with it every repository that uses that folder")
	}
	return d.finish()
}
