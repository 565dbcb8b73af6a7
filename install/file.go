package install

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"
)

// file is all that guard knows of a path, and enough to put it back. The zero value is a path with nothing there.
type file struct {
	exists bool
	mode   fs.FileMode
	// data is the content of a regular file, or the target of a link.
	data  string
	owner owner
}

type owner struct{ uid, gid int }

const runBits fs.FileMode = 0o111

func regular(data string, mode fs.FileMode, o owner) file {
	return file{exists: true, mode: mode, data: data, owner: o}
}

func (f file) isLink() bool { return f.mode&fs.ModeSymlink != 0 }

func (f file) isRegular() bool { return f.exists && f.mode.IsRegular() }

// same leaves the owner out, since only root can choose it.
func (f file) same(other file) bool {
	return f.exists == other.exists && f.mode == other.mode && f.data == other.data
}

func describe(info fs.FileInfo) file {
	f := file{exists: true, mode: info.Mode()}
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		f.owner = owner{int(stat.Uid), int(stat.Gid)}
	}
	return f
}

func readFile(path string) (file, error) {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return file{}, nil
	}
	if err != nil {
		return file{}, err
	}
	f := describe(info)
	switch {
	case f.isLink():
		f.mode = fs.ModeSymlink // A link's permissions mean nothing, and differ between systems.
		f.data, err = os.Readlink(path)
	case f.isRegular():
		var content []byte
		content, err = os.ReadFile(path)
		f.data = string(content)
	}
	return f, err
}

// write makes path this file in one move, so that git finds the old one or the new.
func (f file) write(path string) error {
	switch {
	case !f.exists:
		return os.Remove(path)
	case f.mode.IsDir():
		if err := os.Mkdir(path, f.mode); err != nil {
			return err
		}
		return errors.Join(given(os.Lchown(path, f.owner.uid, f.owner.gid)), os.Chmod(path, f.mode))
	case f.isLink():
		if err := renameio.Symlink(f.data, path); err != nil {
			return err
		}
		return given(os.Lchown(path, f.owner.uid, f.owner.gid))
	}
	// The temporary name starts with a dot, which keeps a forge from running it out of a .d folder.
	pending, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)))
	if err != nil {
		return err
	}
	defer func() { _ = pending.Cleanup() }()
	_, err = pending.WriteString(f.data)
	if err = errors.Join(err, given(pending.Chown(f.owner.uid, f.owner.gid)), pending.Chmod(f.mode)); err != nil {
		return err
	}
	return pending.CloseAtomicallyReplace()
}

// given filters the result of a chown. Anybody but root keeps the files that they write, as they do under git.
func given(chown error) error {
	if os.Geteuid() != 0 {
		return nil
	}
	return chown
}
