package install

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/shim"
)

// role is the end of a push that a repository is guarded as. Both ends use reference-transaction, and judge
// differently there, so a repository or a hooks folder has only one.
type role string

const (
	cloneRole  role = "clone"
	serverRole role = "server"
)

func (r role) hooks() []shim.Hook {
	if r == serverRole {
		return []shim.Hook{shim.PreReceive, shim.ServerTransaction}
	}
	return []shim.Hook{shim.PrePush, shim.CloneTransaction}
}

const receiveBinary = "guard-receive"

// binary returns the program that the role's hooks start. Links stay unresolved: a package manager's link outlives
// the versioned folder that it points into.
func (h Host) binary(r role) (string, error) {
	guard := h.invoked()
	if r == cloneRole {
		return guard, nil
	}
	beside := git.Env{"PATH=" + filepath.Dir(guard) + string(filepath.ListSeparator) + filepath.Dir(h.Executable)}
	if path := cmp.Or(beside.LookPath(receiveBinary), h.Git.Env.LookPath(receiveBinary)); path != "" {
		return path, nil
	}
	return "", fmt.Errorf("a server's hooks need %s, which is neither in %s nor on PATH", receiveBinary, filepath.Dir(guard))
}

// invoked returns the absolute path by which guard was started.
func (h Host) invoked() string {
	path := h.InvokedAs
	if !strings.Contains(path, "/") {
		path = h.Git.Env.LookPath(path)
	}
	// A caller can claim any name for the program that it starts.
	if path, err := filepath.Abs(path); err == nil && sameFile(path, h.Executable) {
		return path
	}
	return h.Executable
}
