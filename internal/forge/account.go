package forge

import (
	"fmt"
	"os"
	"os/user"
	"strconv"
	"syscall"
)

// Account is the system account that a forge runs as.
type Account struct {
	uid, gid int
}

// Account returns the owner of the git home, which the forge made. RUN_USER may be absent, and means nothing in a
// container that was started with another id.
func (i *Instance) Account() (Account, error) { return OwnerOf(i.Home) }

// OwnerOf returns the account that owns a file.
func OwnerOf(path string) (Account, error) {
	var stat syscall.Stat_t
	if err := syscall.Stat(path, &stat); err != nil {
		return Account{}, &os.PathError{Op: "stat", Path: path, Err: err}
	}
	return Account{uid: int(stat.Uid), gid: int(stat.Gid)}, nil
}

func (a Account) String() string {
	if named, err := user.LookupId(strconv.Itoa(a.uid)); err == nil {
		return named.Username
	}
	return "uid " + strconv.Itoa(a.uid)
}

// Assume makes the whole process run as the account, for good. What it writes then belongs to the forge, what it
// finds out holds for the forge, and root never runs a hook or follows a link that the forge could have planted.
func (a Account) Assume() error {
	switch os.Geteuid() {
	case a.uid:
		return nil
	case 0:
	default:
		return fmt.Errorf("the forge runs as %s; run guard as that user, or as root", a)
	}
	err := syscall.Setgroups(a.groups())
	if err == nil {
		err = syscall.Setgid(a.gid)
	}
	if err == nil {
		err = syscall.Setuid(a.uid)
	}
	if err != nil {
		return fmt.Errorf("cannot become %s, the forge's user: %w", a, err)
	}
	return nil
}

// groups returns what the system knows of the account's groups. A container's id may be in no list at all.
func (a Account) groups() []int {
	groups := []int{a.gid}
	named, err := user.LookupId(strconv.Itoa(a.uid))
	if err != nil {
		return groups
	}
	ids, _ := named.GroupIds()
	for _, id := range ids {
		if gid, err := strconv.Atoi(id); err == nil {
			groups = append(groups, gid)
		}
	}
	return groups
}
