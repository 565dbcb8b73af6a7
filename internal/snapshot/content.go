package snapshot

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"

	"guard.example/guard/internal/git"
)

// This file reads what a file on the disk holds.

// holds reports whether a file on the disk has the given content.
func (l *look) holds(absolute string, file File) bool {
	if known, isKnown := l.last.Stamps[Path(absolute)]; isKnown && known.Stamp == git.StampOf(absolute) {
		return known.Blob == file.Blob
	}
	return hasBytes(absolute, file)
}

func hasBytes(absolute string, file File) bool {
	stamp := git.StampOf(absolute)
	if stamp == (git.Stamp{}) || stamp.Size != file.Size || !hasContent(stamp.Mode) {
		return false
	}
	content, err := readContent(absolute, stamp.Mode, file.Size, &bytes.Buffer{})
	return err == nil && blobID(git.HashOf(file.Blob), content) == file.Blob
}

var errTooLarge = errors.New("too large")

// readContent returns the bytes of a file or the target of a link. They last until the buffer is used again.
func readContent(absolute string, mode fs.FileMode, limit int64, buffer *bytes.Buffer) ([]byte, error) {
	if mode&fs.ModeSymlink != 0 {
		target, err := os.Readlink(absolute)
		return []byte(target), err
	}
	// It may have become a link or a pipe since it was looked at.
	file, err := os.OpenFile(absolute, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	buffer.Reset()
	if info, err := file.Stat(); err == nil {
		buffer.Grow(int(min(info.Size(), limit)) + bytes.MinRead)
	}
	if size, err := buffer.ReadFrom(io.LimitReader(file, limit+1)); err != nil || size > limit {
		return nil, cmp.Or(err, errTooLarge)
	}
	return buffer.Bytes(), nil
}

func hasContent(mode fs.FileMode) bool { return mode.IsRegular() || mode&fs.ModeSymlink != 0 }

func keptMode(mode fs.FileMode) fs.FileMode {
	if mode&fs.ModeSymlink != 0 {
		return fs.ModeSymlink // Systems differ on a link's permissions, and heed none.
	}
	return mode.Perm()
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
