package install

import (
	"path/filepath"
	"slices"

	"guard.example/guard/internal/state"
)

// sharedHome is the folder, inside a shared hooks folder, of the record that lists who needs its shims.
const sharedHome = ".guard"

// planShared keeps shims in a shared folder for as long as any repository that asked for them is left.
func planShared(folder string, drafts []*draft, binary string) (Change, error) {
	d := newDraft(folder, state.Dir(filepath.Join(folder, sharedHome)), drafts[0].wants.Role)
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
