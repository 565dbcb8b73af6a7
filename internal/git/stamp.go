package git

import (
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

// coarsestClock is the tick of the file system with the least precise times.
const coarsestClock = 2 * time.Second

// Settled reports whether any change after the given time is sure to give the file another stamp.
func (s Stamp) Settled(at time.Time) bool { return s.Changed < at.Add(-coarsestClock).UnixNano() }
