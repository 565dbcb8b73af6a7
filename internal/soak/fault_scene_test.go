package soak

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"guard.example/guard/testrepos"
)

// nobody runs the commands when the tests run as root, whom no permission stops.
const nobody = 65534

// scene is a guarded server and a guarded clone on a disk of their own, and an unguarded clone elsewhere.
type scene struct {
	t                          *testing.T
	disk, server, clone, other *testrepos.Repo
	// mounted says that the disk is a small file system, which only root may have.
	mounted bool
	// limits stands before each script.
	limits string
}

func newScene(t *testing.T) *scene {
	w := testrepos.New(t)
	s := &scene{t: t, disk: w.At("disk")}
	if s.mounted = s.disk.Try("sh", "-c", `mount -t tmpfs -o size=4m tmpfs "$PWD"`).Status == 0; s.mounted {
		t.Cleanup(func() { w.At(".").Exits(0, "umount", s.disk.Dir) })
	}
	first := w.Init("first")
	first.Sh(`add work done; for n in 1 2 3; do git branch merged-$n; done; git config --global safe.directory '*'`)
	s.server = guardedServer(w, first, "disk/server.git")
	s.clone, s.other = guardedClone(w, s.server, "disk/clone"), w.Clone(s.server, "other")
	s.clone.Git("branch", "local")
	if os.Geteuid() == 0 {
		w.At(".").Sh(fmt.Sprintf("chmod 755 '%s'; chown -R %d:%[2]d .", filepath.Dir(w.Dir), nobody))
	}
	return s
}

func (s *scene) try(inClone bool, script string) (string, error) {
	r := s.other
	if inClone {
		r = s.clone
	}
	cmd := r.Command("sh", "-ec", s.limits+script)
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (s *scene) refs() string {
	return s.server.Git("for-each-ref") + "\n" + s.clone.Git("for-each-ref")
}

// inBoth runs a script in the git directory of the server and of the clone.
func (s *scene) inBoth(script string) {
	s.server.Sh(script)
	s.clone.Sh("cd .git; " + script)
}

func reftable() bool { return os.Getenv("GIT_DEFAULT_REF_FORMAT") == "reftable" }
