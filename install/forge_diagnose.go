package install

import (
	"path/filepath"

	"golang.org/x/sys/unix"
)

// regenerate is the repair of a hook that belongs to a forge.
const regenerate = "have the forge write its hooks again: gitea admin regenerate hooks, or a restart of Forgejo 16 or later"

// diagnoseDispatcher explains why the forge's hook at path did not reach guard's drop-in.
func diagnoseDispatcher(gap *Gap, path string) error {
	dispatcher, err := readFile(path)
	if err != nil || dispatcher.isShim() {
		return diagnoseFile(gap, path)
	}
	dropIn := dropInPath(filepath.Dir(path))
	switch f, err := readFile(dropIn); {
	case err != nil || !f.isShim() || f.isEditedShim() || unix.Access(dropIn, unix.X_OK) != nil:
		return diagnoseFile(gap, dropIn)
	case unix.Access(path, unix.X_OK) != nil:
		gap.Problem = path + " has lost its run bit"
	default:
		gap.Problem = path + " does not run " + dropIn
	}
	gap.Repair = regenerate
	return nil
}
