package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"strconv"
	"strings"
	"syscall"
)

// Distrusted returns the directory that an error of [Open] is about, if git refuses it for being somebody else's.
func Distrusted(err error) (dir string, found bool) {
	quoted, found := strings.CutPrefix(err.Error(), "detected dubious ownership in repository at '")
	return strings.TrimSuffix(quoted, "'"), found
}

// Account is what the system knows of a user id. A container's may be in no list at all.
type Account struct {
	Name, Home string
	Groups     []int
}

// LookUpAccount describes a user id.
func LookUpAccount(uid int) Account {
	found, err := user.LookupId(strconv.Itoa(uid))
	if err != nil {
		return Account{Name: "uid " + strconv.Itoa(uid), Home: os.DevNull}
	}
	account := Account{Name: found.Username, Home: found.HomeDir}
	groups, _ := found.GroupIds() // With fewer groups a process can do less, never more.
	for _, group := range groups {
		if gid, err := strconv.Atoi(group); err == nil {
			account.Groups = append(account.Groups, gid)
		}
	}
	return account
}

// AsOwner returns a Git that runs as the owner of a repository, if guard runs as root and the owner is somebody else.
// A HOME that was set for root gives way to the owner's; one that the owner holds, such as a forge's, stays.
func (g Git) AsOwner(uid, gid int) Git {
	if os.Geteuid() != 0 || uid == 0 {
		return g
	}
	account := LookUpAccount(uid)
	g.user = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	for _, group := range account.Groups {
		g.user.Groups = append(g.user.Groups, uint32(group))
	}
	var held syscall.Stat_t
	if syscall.Stat(g.Env.Value("HOME"), &held) == nil && held.Uid == g.user.Uid {
		return g
	}
	g.Env = g.Env.Without("XDG_CONFIG_HOME").With("HOME=" + account.Home)
	return g
}

// CheckOwnerMayRead fails if a file, or the way to where it would be, is closed to the owner that AsOwner has chosen.
// Only trying tells what an access control list allows.
func (g Git) CheckOwnerMayRead(ctx context.Context, path string) error {
	if g.user == nil {
		return nil
	}
	_, err := g.Run(ctx, "hash-object", "--no-filters", "--", path)
	failure, ran := errors.AsType[*Error](err)
	if !ran {
		return err
	}
	if strings.Contains(failure.Stderr, "Permission denied") {
		return fmt.Errorf("the repository's owner, %s, cannot read %s: %w", LookUpAccount(int(g.user.Uid)).Name, path, fs.ErrPermission)
	}
	return nil
}
