package git

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"syscall"
	"time"
)

// Stamp is what changes whenever a file does, as the index notes it. The zero value stands for no file.
type Stamp struct {
	Size, Modified, Changed int64
	Inode                   uint64
	Mode                    fs.FileMode
}

// StampOf does not follow a symbolic link.
func StampOf(path string) Stamp {
	info, err := os.Lstat(path)
	if err != nil {
		return Stamp{}
	}
	return StampFrom(info)
}

// StampFrom is StampOf for a file that has been looked at already.
func StampFrom(info fs.FileInfo) Stamp {
	stamp := Stamp{Size: info.Size(), Modified: info.ModTime().UnixNano(), Mode: info.Mode()}
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		stamp.Changed, stamp.Inode = changeTime(stat), stat.Ino
	}
	return stamp
}

// Settled reports whether any change after the given time is sure to give the file another stamp.
func (s Stamp) Settled(at time.Time) bool {
	// The kernel dates files by a coarse clock, and some file systems by every second second.
	tick := 50 * time.Millisecond
	if s.Changed%int64(time.Second) == 0 {
		tick = 2 * time.Second
	}
	return s.Changed < at.Add(-tick).UnixNano()
}

// Fingerprint returns a word that changes when any of the files does, comes or goes. It is empty while one of them is
// too new for its stamp to be trusted.
func Fingerprint(paths ...string) string {
	now, digest := time.Now(), sha256.New()
	for _, path := range paths {
		stamp := StampOf(path)
		if !stamp.Settled(now) {
			return ""
		}
		fmt.Fprintln(digest, path, stamp)
	}
	return hex.EncodeToString(digest.Sum(nil))
}
