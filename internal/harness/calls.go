package harness

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"guard.example/guard/internal/git"
)

// StateDir returns guard's directory in the user's state directory. It need not exist yet.
func StateDir(env git.Env) (string, error) {
	if dir := env.Value("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "guard"), nil
	}
	if home := env.Value("HOME"); filepath.IsAbs(home) {
		return filepath.Join(home, ".local", "state", "guard"), nil
	}
	return "", errors.New("cannot find the user's state directory: HOME is not set")
}

// callFile is an empty file, whose time is that of the last call.
func (h Harness) callFile(stateDir string) string { return filepath.Join(stateDir, "called", h.Name) }

// NoteCall stores that the harness has called the hook just now.
func (h Harness) NoteCall(stateDir string) error {
	path, now := h.callFile(stateDir), time.Now()
	if err := os.Chtimes(path, now, now); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, nil, 0o600)
}

// LastCall returns when the harness last called the hook, or the zero time if it never has.
func (h Harness) LastCall(stateDir string) (time.Time, error) {
	info, err := os.Stat(h.callFile(stateDir))
	if errors.Is(err, fs.ErrNotExist) {
		return time.Time{}, nil
	}
	if err != nil {
		return time.Time{}, err
	}
	return info.ModTime(), nil
}
