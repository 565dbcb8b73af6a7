package install

import (
	"os"
	"path/filepath"
	"time"

	"guard.example/guard/internal/forge"
	"guard.example/guard/internal/shim"
)

// Some releases of Forgejo pass an empty --template to git init. Nothing that guard can read names the forge's release,
// so it goes by the repositories that the forge has made.

// madeWithoutTemplate reports whether a forge's repository has neither a file of git's template nor one of guard's.
// install goes on to add guard's, and so notes the answer in the record.
func (d *draft) madeWithoutTemplate() bool {
	hooks := filepath.Join(d.base(), "hooks")
	return d.had.NoTemplate || forge.Dispatches(filepath.Join(hooks, shim.PreReceive.Event())) &&
		!d.read(filepath.Join(d.base(), "description")).exists && !d.read(dropInPath(hooks)).exists &&
		!d.read(filepath.Join(hooks, shim.ServerTransaction.Event())).exists
}

// ignoresTemplate reports whether the forge's newest repository was made without a template.
func ignoresTemplate(dirs []string) bool {
	newest, made := "", time.Time{}
	for _, dir := range dirs {
		if head, err := os.Stat(filepath.Join(dir, "HEAD")); err == nil && head.ModTime().After(made) {
			newest, made = dir, head.ModTime()
		}
	}
	return newest != "" && newRepositoryDraft(newest, newest, serverRole).madeWithoutTemplate()
}
