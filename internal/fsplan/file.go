package fsplan

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"
)

// File is all that is known of a path, and enough to put it back. The zero value is a path with nothing there.
type File struct {
	Exists bool
	Mode   fs.FileMode
	// Data is the content of a regular file, or the target of a link.
	Data     string
	UID, GID int
}

// IsLink reports whether f is a symbolic link.
func (f File) IsLink() bool { return f.Mode&fs.ModeSymlink != 0 }

// IsRegular reports whether f is there, and is a regular file.
func (f File) IsRegular() bool { return f.Exists && f.Mode.IsRegular() }

// Runnable reports whether f has any run bit.
func (f File) Runnable() bool { return f.Mode&0o111 != 0 }

// Same leaves the owner out, since only root can choose it.
func (f File) Same(other File) bool {
	return f.Exists == other.Exists && f.Mode == other.Mode && f.Data == other.Data
}

func describe(info fs.FileInfo) File {
	stat := info.Sys().(*syscall.Stat_t)
	return File{Exists: true, Mode: info.Mode(), UID: int(stat.Uid), GID: int(stat.Gid)}
}

// Read returns what is at path now. It does not follow a link there.
func Read(path string) (File, error) {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return File{}, nil
	}
	if err != nil {
		return File{}, err
	}
	f := describe(info)
	switch {
	case f.IsLink():
		f.Mode = fs.ModeSymlink // A link's permissions mean nothing, and differ between systems.
		f.Data, err = os.Readlink(path)
	case f.IsRegular():
		var content []byte
		content, err = os.ReadFile(path)
		f.Data = string(content)
	}
	return f, err
}

// write makes path this file in one move, so that git finds the old one or the new.
func (f File) write(path string) error {
	switch {
	case !f.Exists:
		return os.Remove(path)
	case f.Mode.IsDir():
		if err := os.Mkdir(path, f.Mode); err != nil {
			return err
		}
		return errors.Join(chownErrorIfRoot(os.Lchown(path, f.UID, f.GID)), os.Chmod(path, f.Mode))
	case f.IsLink():
		if err := renameio.Symlink(f.Data, path); err != nil {
			return err
		}
		return chownErrorIfRoot(os.Lchown(path, f.UID, f.GID))
	}
	// The temporary name starts with a dot, which keeps a forge from running it out of a .d directory.
	pending, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)))
	if err != nil {
		return err
	}
	defer func() { _ = pending.Cleanup() }()
	_, err = pending.WriteString(f.Data)
	if err = errors.Join(err, chownErrorIfRoot(pending.Chown(f.UID, f.GID)), pending.Chmod(f.Mode)); err != nil {
		return err
	}
	return pending.CloseAtomicallyReplace()
}

// chownErrorIfRoot filters the result of a chown. Anybody but root keeps the files that they write, as they do under git.
func chownErrorIfRoot(chown error) error {
	if os.Geteuid() != 0 {
		return nil
	}
	return chown
}
