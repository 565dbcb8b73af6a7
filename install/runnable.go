package install

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"guard.example/guard/internal/fspath"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/shim"
)

// A server's hooks fail closed: whoever cannot start their binary cannot push at all.

const publicPlace = "put the binaries where every user can run them, such as in /usr/local/bin"

// checkRunnable returns a gap if the repository's owner cannot run the binary, and warns if its group may not.
func (b repoChange) checkRunnable(ctx context.Context, binary string) Coverage {
	closed := closedToOthers(binary)
	if len(closed) == 0 || len(b.foreign) > 0 {
		return nil
	}
	// Under root only git runs as the owner, and only trying tells what an access control list allows.
	_, err := b.repo.Configured("alias.guard-can-run=!test -x").Run(ctx, "guard-can-run", binary)
	if git.ExitedWith(err, 1) {
		problem := "the repository's owner cannot run " + binary + ", so every push would be refused; nothing is written"
		return gapIn(b.base(), Aspect(shim.PreReceive.Event()), problem, publicPlace+", and install again")
	}
	b.Fail(err)
	b.noteClosedToGroup(closed)
	return nil
}

func (b repoChange) noteClosedToGroup(closed []string) {
	// git has worked out from core.sharedRepository who else may push.
	const writableByGroup = 0o020
	objects := b.Read(filepath.Join(b.base(), "objects"))
	if objects.Mode&writableByGroup == 0 || len(b.repo.Config.Values("core.sharedrepository")) == 0 {
		return
	}
	for _, path := range closed {
		if !fspath.Within(b.base(), path) && !openToGroup(path, objects.GID) {
			b.Note(fmt.Sprintf("%s is closed to others, and whoever cannot run %s cannot push; %s", path, receiveBinary, publicPlace))
			return
		}
	}
}

// closedToOthers returns whichever of a program and the directories on the way to it are not open to every user.
func closedToOthers(program string) (closed []string) {
	for _, path := range [...]string{program, fspath.Resolve(program)} {
		for ; path != "/"; path = filepath.Dir(path) {
			if info, err := os.Stat(path); err == nil && info.Mode()&0o001 == 0 {
				closed = append(closed, fspath.Resolve(path))
			}
		}
	}
	return with(closed)
}

func openToGroup(path string, gid int) bool {
	var stat syscall.Stat_t
	return syscall.Stat(path, &stat) == nil && int(stat.Gid) == gid && stat.Mode&0o010 != 0
}
