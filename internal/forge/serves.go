package forge

import "path/filepath"

// Serves reports whether dir is a repository of a forge, even of one that is guarded as a plain server.
func Serves(dir string) bool {
	return Holds(dir) || Dispatches(filepath.Join(dir, "hooks", "pre-receive"))
}
