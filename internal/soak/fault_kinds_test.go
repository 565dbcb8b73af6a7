package soak

import (
	"fmt"
	"os"
	"syscall"
)

// fault breaks both guarded repositories of a scene, and returns what puts them right.
type fault func(*scene) (repair func())

// fullDisk falls back on a limit to the size of files where no disk can be mounted.
func fullDisk(s *scene) func() {
	if !s.mounted {
		return s.limitFiles(0)
	}
	s.disk.Exits(1, "sh", "-c", "cat /dev/zero >filler")
	return func() { s.disk.Sh("rm filler") }
}

// noRoomForLog lets the tip be kept, and fails only the last write.
func noRoomForLog(s *scene) func() {
	s.inBoth(`head -c 200000 /dev/zero | tr '\0' '\n' >>guard/log.jsonl`)
	return s.limitFiles(100)
}

// limitFiles makes a write past the limit fail as on a full disk. By default the writer would be killed.
func (s *scene) limitFiles(blocks int) func() {
	s.limits = fmt.Sprintf("trap '' XFSZ; ulimit -f %d; ", blocks)
	return func() { s.limits = "" }
}

func readOnly(directory string) fault {
	return func(s *scene) func() {
		repair := func() { s.inBoth("chmod -R u+w " + directory) }
		s.t.Cleanup(repair)
		s.inBoth("chmod -R a-w " + directory)
		return repair
	}
}

// guardsLocksHeld acts as a guard process that is stuck while it keeps a tip.
func guardsLocksHeld(s *scene) func() {
	var held []*os.File
	for _, path := range []string{s.server.Path("guard/keeping"), s.clone.Path(".git/guard/keeping"), s.clone.Path(".git/guard/journal")} {
		file, err := os.Create(path)
		if err == nil {
			err = file.Chmod(0o666) // guard may run as another user.
		}
		if err == nil {
			err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX)
		}
		if err != nil {
			s.t.Fatal(err)
		}
		held = append(held, file)
	}
	return func() {
		for _, file := range held {
			// A parallel test's fork may share the descriptor for a moment, so closing it would not do.
			_ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN)
			file.Close()
		}
	}
}

// gitsLockHeld leaves what a git does that is killed while it keeps a tip. The repair fails if guard has removed it.
func gitsLockHeld(s *scene) func() {
	lock := "GUARD_KEPT_HEAD.lock"
	if reftable() {
		lock = "reftable/tables.list.lock"
	}
	s.inBoth("touch " + lock)
	return func() { s.inBoth("rm " + lock) }
}
