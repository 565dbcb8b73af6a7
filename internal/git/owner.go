package git

import (
	"os"
	"os/user"
	"strconv"
	"syscall"
)

// AsOwner returns a Git that runs as the owner of a repository, if guard runs as root and the owner is somebody else.
// A HOME that was set for root gives way to the owner's; one that the owner holds, such as a forge's, stays.
func (g Git) AsOwner(uid, gid int) Git {
	if os.Geteuid() != 0 || uid == 0 {
		return g
	}
	g.user = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	home := os.DevNull
	// A container's uid may have no account here.
	if account, err := user.LookupId(strconv.Itoa(uid)); err == nil {
		home = account.HomeDir
		groups, _ := account.GroupIds() // With fewer groups git can do less, never more.
		for _, group := range groups {
			if id, err := strconv.ParseUint(group, 10, 32); err == nil {
				g.user.Groups = append(g.user.Groups, uint32(id))
			}
		}
	}
	var held syscall.Stat_t
	if syscall.Stat(g.Env.Value("HOME"), &held) == nil && held.Uid == g.user.Uid {
		return g
	}
	g.Env = g.Env.Without("XDG_CONFIG_HOME").With("HOME=" + home)
	return g
}
