// Package state is guard's directory in a repository: its files, their permissions and the lock over them.
package state

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"guard.example/guard/internal/git"
)

// Dir is the directory guard/ under a common git directory. It need not exist yet.
type Dir string

// Leases is the directory in which a server notes the leases that it is told of.
const Leases = "leases"

// In returns the state of the repository with the given common git directory.
func In(commonDir string) Dir { return Dir(filepath.Join(commonDir, "guard")) }

// Path returns the path of a file, whose name is written with slashes.
func (d Dir) Path(name string) string { return filepath.Join(string(d), name) }

// Name turns any words into a file name that reveals none of them.
func Name(words ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(words, "\x00")))
	return hex.EncodeToString(sum[:16])
}

// Open opens a file for reading and appending, and makes it and its directories if need be.
func (d Dir) Open(name string) (*os.File, error) {
	path := d.Path(name)
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|syscall.O_NOFOLLOW, 0)
	if !errors.Is(err, fs.ErrNotExist) {
		return file, err
	}
	if err := d.MakeDir(filepath.Dir(name)); err != nil {
		return nil, err
	}
	if file, err = os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE|syscall.O_NOFOLLOW, 0o600); err != nil {
		return nil, err
	}
	d.copyAccess(path, ^(fs.ModeSetgid | 0o111))
	return file, nil
}

// Write replaces a file's content. It is not atomic, so it suits only files that are safe to find torn.
func (d Dir) Write(name string, content []byte) error {
	file, err := d.Open(name)
	if err != nil {
		return err
	}
	if err = file.Truncate(0); err == nil {
		_, err = file.Write(content)
	}
	return errors.Join(err, file.Close())
}

// MakeDir makes a directory and those above it. "." is the state's own.
func (d Dir) MakeDir(name string) error {
	if name != "." {
		if err := d.MakeDir(filepath.Dir(name)); err != nil {
			return err
		}
	}
	err := os.Mkdir(d.Path(name), 0o700)
	if err == nil {
		d.copyAccess(d.Path(name), ^fs.FileMode(0))
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// copyAccess gives a new file the owner and permissions of objects/, so that whoever may write the repository may write
// guard's state: the members of a shared repository, or a forge's user after root has been there.
// A failure is no error yet: the file serves the user who made it, and the next one is told.
func (d Dir) copyAccess(path string, mask fs.FileMode) {
	model, err := os.Stat(filepath.Join(filepath.Dir(string(d)), "objects"))
	if err != nil {
		return
	}
	if owner, ok := model.Sys().(*syscall.Stat_t); ok {
		_ = os.Lchown(path, int(owner.Uid), int(owner.Gid))
	}
	_ = os.Chmod(path, model.Mode()&(fs.ModePerm|fs.ModeSetgid)&mask)
}

// RemoveOlder removes the files of a directory that have not been written for the given time. What it misses, a later run finds.
func (d Dir) RemoveOlder(dir string, age time.Duration) {
	entries, _ := os.ReadDir(d.Path(dir))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > age {
			_ = os.Remove(filepath.Join(d.Path(dir), entry.Name()))
		}
	}
}

// Fresh reports whether a file was written within the given time.
func (d Dir) Fresh(name string, age time.Duration) bool {
	info, err := os.Stat(d.Path(name))
	return err == nil && time.Since(info.ModTime()).Abs() <= age
}

// Waiting for another guard process.
const (
	lockTimeout  = 10 * time.Second
	lockInterval = 2 * time.Millisecond
)

// Lock opens a file as Open does and holds it against other guard processes until it is closed.
// The kernel releases the lock of a process that dies, so none is ever stale.
func (d Dir) Lock(ctx context.Context, name string) (*os.File, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, lockTimeout, git.ErrBusy)
	defer cancel()
	for {
		// The file is opened anew for each try, since it may be rotated or removed meanwhile.
		file, err := d.Open(name)
		if err != nil {
			return nil, err
		}
		err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil && isAt(file, d.Path(name)) {
			return file, nil
		}
		_ = file.Close() // Nothing was written.
		if err == nil || errors.Is(err, syscall.EWOULDBLOCK) || errors.Is(err, syscall.EINTR) {
			select {
			case <-time.After(lockInterval):
				continue
			case <-ctx.Done():
				err = context.Cause(ctx)
			}
		}
		return nil, fmt.Errorf("cannot lock %s: %w", d.Path(name), err)
	}
}

// isAt reports whether an open file still has its path.
func isAt(file *os.File, path string) bool {
	opened, openedErr := file.Stat()
	named, err := os.Stat(path)
	return openedErr == nil && err == nil && os.SameFile(opened, named)
}
