package forge

import (
	"fmt"
	"os"
	"syscall"

	"guard.example/guard/internal/git"
)

// AssumeUser makes the whole process run as the forge's user, for good. What it writes then belongs to the forge,
// what it finds out holds for the forge, and root runs no hook and follows no link that the forge could have planted.
//
// That user is the owner of the git home, which the forge made. RUN_USER may be absent, and names the wrong id in a
// container that was started with another.
func (i *Instance) AssumeUser() error { return assumeOwnerOf(i.Home) }

func assumeOwnerOf(path string) error {
	var stat syscall.Stat_t
	if err := syscall.Stat(path, &stat); err != nil {
		return &os.PathError{Op: "stat", Path: path, Err: err}
	}
	uid, gid := int(stat.Uid), int(stat.Gid)
	if os.Geteuid() == uid {
		return nil
	}
	account := git.LookUpAccount(uid)
	if os.Geteuid() != 0 {
		return fmt.Errorf("the forge runs as %s; run guard as that user, or as root", account.Name)
	}
	if err := become(uid, gid, account.Groups); err != nil {
		return fmt.Errorf("cannot become %s, the forge's user: %w", account.Name, err)
	}
	return nil
}

// become sets the user id last, since only root may set the others.
func become(uid, gid int, groups []int) error {
	if err := syscall.Setgroups(groups); err != nil {
		return err
	}
	if err := syscall.Setgid(gid); err != nil {
		return err
	}
	return syscall.Setuid(uid)
}
