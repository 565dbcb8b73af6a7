package install

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard.example/guard/internal/git"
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
	d.repairKeeping(s.repo)
	settings := supportSettings(s.role, s.repo.Config)
	if s.repo.Release.AtLeast(git.ConfigHooks) {
		settings = append(settings, d.configHooks(inRepository, binary, s.repo.Config)...)
	} else {
		s.installShims(d, binary)
	}
	d.configure(filepath.Join(s.repo.CommonDir, "config"), s.repo.Config, settings...)
}

func (s site) installShims(d *draft, binary string) {
	folders := s.hookFolders
	if slices.Contains(folders, os.DevNull) {
		d.fail(fmt.Errorf("core.hooksPath switches hooks off in %s; unset it, or use git %s or newer", s.name, git.ConfigHooks))
	}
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
	return slices.ContainsFunc(d.names(folder), func(name string) bool {
		return !strings.HasSuffix(name, sampleSuffix) && d.read(filepath.Join(folder, name)).isShim()
	})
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
