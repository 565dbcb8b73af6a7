package git

import (
	"io"
	"syscall"

	"golang.org/x/sys/unix"
)

// widen lets a pipe hold as much as Linux allows by default. If it is refused, the pipe stays as it is.
func widen(pipe io.Reader) {
	file, isFile := pipe.(syscall.Conn)
	if !isFile {
		return
	}
	// File.Fd would make reads block, and Close could then not end one.
	if raw, err := file.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, 1<<20) })
	}
}
