package git

import (
	"io"
	"syscall"

	"golang.org/x/sys/unix"
)

// resize has a pipe hold so many bytes. If that is refused, the pipe stays as it is.
func resize(pipe io.Reader, bytes int) {
	file, isFile := pipe.(syscall.Conn)
	if !isFile {
		return
	}
	// File.Fd would make reads block, and Close could then not end one.
	if raw, err := file.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, bytes) })
	}
}
